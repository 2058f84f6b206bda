analyses:
  - name: markets_by_category
    description: For each category, the number of markets, the net revenue and the leading market.
  - name: top_movers
    description: The categories and markets whose net revenue moved most in the last whole month.
  - name: rejected_source_rows
    description: Each rejected row as JSON, with its file, position and reason.
  - name: lake_profile
    description: Small files, row groups and skew, from the footers alone.
  - name: plan_check
    description: The files, row groups and columns that a query on `stg_orders` skips.
