"""The static site: a report with the numbers, beside dbt's docs."""
