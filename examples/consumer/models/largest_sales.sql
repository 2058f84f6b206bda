select
    country,
    max(largest_amount) as largest_amount
from {{ ref('largest_sales_by_file') }}
group by country
