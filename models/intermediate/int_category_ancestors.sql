{{ config(materialized='on_change') }}

{%- set max_depth = 50 %}

-- The demo has a tree of its own, until the seed lists one.
with recursive tree as (
    select
        cast(category as varchar) as category,
        cast(parent as varchar) as parent
    from {{ ref('category_tree') }}

    union all

    select *
    from (
        values
        ('electronics', 'durables'),
        ('clothing', 'durables'),
        ('books', 'leisure'),
        ('food', 'consumables'),
        ('durables', 'non-food'),
        ('leisure', 'non-food')
    )
    where {{ settings().is_demo or false }} and not exists (select 1 from {{ ref('category_tree') }})
),

listed as (
    select
        {{ folded('category') }} as category_key,
        {{ spelling('category') }} as category,
        case when trim(parent) != '' then {{ folded('parent') }} end as parent_key,
        {{ spelling('parent') }} as parent
    from tree
    where trim(category) != ''
),

spellings as (
    select
        category_key,
        category as spelling,
        1 as preference
    from listed
    union all
    select
        parent_key,
        parent,
        2
    from listed
    where parent_key is not null
),

nodes as (
    select
        category_key,
        spelling
    from spellings
    qualify row_number() over (partition by category_key order by preference, spelling) = 1
),

-- Follows one parent only, so that a faulty tree cannot multiply the rows before it is refused.
links as (
    select
        category_key,
        min(parent_key) as parent_key
    from listed
    where parent_key is not null
    group by category_key
),

paths (category_key, ancestor_key, distance) as (
    select
        category_key,
        category_key as ancestor_key,
        0 as distance
    from nodes

    union all

    select
        paths.category_key,
        links.parent_key,
        paths.distance + 1
    from paths
    inner join links on paths.ancestor_key = links.category_key
    where paths.distance <= {{ max_depth }} and (paths.distance = 0 or paths.ancestor_key != paths.category_key)
)

select
    paths.category_key,
    paths.ancestor_key,
    categories.spelling as category,
    ancestor_nodes.spelling as ancestor,
    paths.distance,
    paths.distance > {{ max_depth }} as is_too_deep
from paths
inner join nodes as categories on paths.category_key = categories.category_key
inner join nodes as ancestor_nodes on paths.ancestor_key = ancestor_nodes.category_key
