from apitest.cli import main

main()
