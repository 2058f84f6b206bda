{{ config(materialized='by_key', meta={'key': 'key_number', 'rows': 'int_file_rows'}) }}

with files as (
    select
        file_id,
        row_number() over (order by path) as path_order
    from {{ ref('stg_files') }}
    where kind = 'data'
),

{%- set file_rows = ref('int_file_rows') %}

versions as (
    {% if is_change_feed() -%}
        select
            file_rows.*,
            files.path_order
        from {{ file_rows }} as file_rows
        inner join files on file_rows.file_id = files.file_id
        where file_rows.version is not null and file_rows.key_number is not null and {{ in_changed_keys() }}
    {%- else -%}
        select
            file_rows.file_id,
            file_rows.day,
            file_rows.cell_id,
            files.path_order,
            0 as file_row,
            0 as key_number,
            '' as key_text,
            0 as version
        from {{ file_rows }} as file_rows
        cross join files
        where false
    {%- endif %}
)

select
    file_id,
    day,
    cell_id,
    file_row,
    key_number,
    {%- for amount in ['gross_amount', 'discount_amount', 'discount_rate'] %}
        cast({{ amount if is_change_feed() else 0 }} as decimal(38, 12)) as {{ amount }},
    {%- endfor %}
    row_number() over (
        partition by key_number, key_text order by version desc, path_order desc, file_row desc
    ) > 1 as is_superseded
from versions
qualify count(*) over (partition by key_number, key_text) > 1
