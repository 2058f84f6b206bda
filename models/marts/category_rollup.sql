with categories as (
    select * from {{ ref('int_spellings') }}
    where dimension = 'category'
),

-- A node takes the spelling that the sales have, or else the seed's. An unlisted category is its own root.
nodes as (
    select
        categories.spelling as category,
        coalesce(sold.spelling, tree.ancestor, categories.spelling) as node
    from categories
    left join {{ ref('int_category_ancestors') }} as tree on categories.folded = tree.category_key
    left join categories as sold on tree.ancestor_key = sold.folded
)

select
    sales.month,
    nodes.node as category,
    {{ summed_metrics() }}
from {{ ref('monthly_sales') }} as sales
inner join nodes on sales.category = nodes.category
group by all
