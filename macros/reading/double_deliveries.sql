{% macro find_double_deliveries() %}
    {#- Leaves the temporary relation suspected_deliveries: the files that share their partition, size
        and totals with another, with their checksums. Pairs that the gate has passed are not read again. -#}
    {% set plan = sales_lake.file_plan() %}
    {% if execute %}
        {% set gate = sales_lake.last_built('int_gate') if target.type == 'duckdb' %}
        {% set is_new = 'file_id not in (select file_id from ' ~ gate ~ ' where is_listed)' if gate else 'true' %}
        {% set sql %}
            with sizes as (
                select size_bytes, row_count from {{ plan }}
                group by all
                having count(*) > 1 and bool_or({{ is_new }})
            ),
            totals as (
                select
                    file_id,
                    sum(hash(hash(day, status, row_count, gross_amount, discount_amount, category, country))) as totals
                from {{ sales_lake.last_built('int_file_summaries') }}
                where file_id in (select file_id from {{ plan }} as plan semi join sizes on plan.size_bytes = sizes.size_bytes)
                group by file_id
            ),
            files as (
                select
                    path, location, file_id,
                    -- A file in no partition may be a copy from any of them.
                    concat_ws('|', size_bytes, totals, case
                        when bool_and(partition_name is not null) over (partition by size_bytes, totals) then partition_name
                    end) as delivery
                from {{ plan }} inner join totals using (file_id)
            )
            select path, location, delivery from files
            qualify count(*) over (partition by delivery) > 1 and bool_or({{ is_new }}) over (partition by delivery)
        {% endset %}
        {% do run_query('create or replace temporary view suspects as ' ~ sql) %}
        {% set checksums = adapter.dispatch('checksums', 'sales_lake')('suspects') %}
        {% do run_query('create or replace temporary view suspected_deliveries as ' ~ (
            'select * from suspects inner join (' ~ checksums ~ ') as checksums using (location)' if checksums
            else "select '' as path, '' as delivery, '' as checksum where false"
        )) %}
    {% endif %}
{% endmacro %}


{% macro duckdb__checksums(suspects) %}
    {% set patterns = run_query('select ' ~ sales_lake.as_pattern('location') ~ ' from ' ~ suspects).columns[0].values() %}
    {% do return(
        'select filename as location, md5(content) as checksum from read_blob(' ~ sales_lake.text_list(patterns) ~ ')'
        if patterns
        else none
    ) %}
{% endmacro %}
