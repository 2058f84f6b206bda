{{ config(materialized='ephemeral') }}

with counted as (
    select distinct
        source,
        file_id,
        rows_id,
        day,
        currency,
        cost_currency,
        rate,
        cost_rate
    from {{ ref('sales_lake', 'int_gate') }}
    where is_counted and outcome = 'kept' and {{ in_changed_periods('day') }}
)

select
    summaries.*,
    summaries.status = 'sale' as is_sale,
    counted.source,
    counted.rows_id,
    counted.rate,
    counted.cost_rate
from {{ ref('sales_lake', 'int_current_summaries') }} as summaries
inner join counted
    on
        summaries.file_id = counted.file_id
        and summaries.day = counted.day
        and summaries.currency is not distinct from counted.currency
        and summaries.cost_currency is not distinct from counted.cost_currency
where summaries.status in ('sale', 'return') and summaries.row_count > 0
