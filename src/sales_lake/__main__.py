"""`python -m sales_lake`, for places where the command is not on the PATH."""

from sales_lake.cli import main

main()
