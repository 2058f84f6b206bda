select day, category, country, {{ metrics() }} from {{ ref('orders') }} group by all
