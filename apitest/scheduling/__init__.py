"""Which batch runs where and when: memory estimates, packing, pools, upkeep and the local dispatcher."""
