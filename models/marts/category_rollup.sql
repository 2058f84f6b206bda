select
    sales.month,
    tree.ancestor as category,
    {{ summed_metrics() }}
from {{ ref('monthly_sales') }} as sales
inner join {{ ref('int_category_ancestors') }} as tree on sales.category = tree.category
group by all
