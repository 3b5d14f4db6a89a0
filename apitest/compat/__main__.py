import sys

from apitest.compat import main

sys.exit(main())
