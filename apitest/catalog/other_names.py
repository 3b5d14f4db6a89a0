"""Functions that Paddle exports under more than one name."""

from apitest.catalog.kit import other_name

for _name in ("atleast_1d", "atleast_2d", "atleast_3d", "broadcast_shapes", "einsum", "meshgrid", "unique_consecutive"):
    other_name(f"functional.{_name}", of=_name)
other_name("functional.norm", of="norm")
other_name("functional.split", of="compat.split")

other_name("special.expm1", of="expm1")
other_name("special.logsumexp", of="logsumexp")
other_name("special.softmax", "compat.nn.functional.softmax", of="softmax")

other_name("cholesky", of="linalg.cholesky")
other_name("eigvalsh", of="linalg.eigvalsh")
other_name("nn.functional.pdist", of="pdist")
other_name("sparse.creation.sparse_coo_tensor", of="sparse.sparse_coo_tensor")
other_name("sparse.creation.sparse_csr_tensor", of="sparse.sparse_csr_tensor")

for _name in ("crop", "center_crop", "hflip", "vflip", "pad", "resize", "rotate", "normalize", "to_grayscale"):
    other_name(f"vision.{_name}", of=f"vision.transforms.{_name}")
for _name in ("brightness", "contrast", "hue"):
    other_name(f"vision.adjust_{_name}", of=f"vision.transforms.adjust_{_name}")
