{{ config(
    materialized='by_key',
    meta={
        'rows': 'int_file_rows', 'key': 'order_number', 'across': "date_trunc('month', day)", 'files': 'accepted',
        'period': 'month', 'after': 'accepted', 'ignores': ['int_file_rows', 'int_gate'], 'shuffle_by': 'order_number',
    }
) }}

with counted as (
    select distinct
        source,
        rows_id
    from {{ ref('sales_lake', 'int_gate') }}
    where is_counted
),

order_months as (
    select distinct
        counted.source,
        file_rows.file_id,
        {{ month_of('file_rows.day') }} as month,
        file_rows.order_number
    from {{ ref('sales_lake', 'int_file_rows') }} as file_rows
    inner join counted on file_rows.file_id = counted.rows_id
    where file_rows.order_number is not null and file_rows.day is not null and {{ in_changed_keys('file_rows.order_number') }}
)

select * exclude (source) from order_months
qualify min(month) over (partition by source, order_number) != max(month) over (partition by source, order_number)
