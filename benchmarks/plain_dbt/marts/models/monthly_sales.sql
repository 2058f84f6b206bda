select date_trunc('month', day)::date as month, category, country, {{ metrics() }}
from {{ ref('orders') }}
group by all
