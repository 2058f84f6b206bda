{% macro find_double_deliveries() %}
    {#- Checksums files only where a new one has the partition, size and totals of another. -#}
    {% if execute and target.type == 'duckdb' %}
        {% set gate = sales_lake.last_built('int_gate') %}
        {% set sql %}
            create or replace temp table suspects as
            with totals as (
                select file_id, sum(hash(day, status, row_count, gross_amount, discount_amount, category, country)) as totals
                from {{ sales_lake.last_built('int_file_summaries') }}
                where file_id in (
                    select file_id from {{ sales_lake.last_built('int_file_plan') }}
                    window same as (partition by size_bytes, row_count, first_day, last_day)
                    qualify count(*) over same > 1
                        {{ 'and bool_or(file_id not in (select file_id from ' ~ gate ~ ' where is_listed)) over same' if gate }}
                )
                group by file_id
            ),
            files as (
                select
                    path, location, size_bytes, totals,
                    -- A copy outside the partitions, or in one like date=2024-01-04_old, belongs to any of them.
                    if(
                        bool_or(cardinality(partition_keys) = 0 or key_types similar to '.*"(date|dt|ds)":"VARCHAR".*') over (partition by size_bytes, totals),
                        null, list_sort(map_entries(partition_keys))
                    ) as partition
                from {{ sales_lake.last_built('int_file_plan') }} inner join totals using (file_id)
            )
            select path, location, hash(size_bytes, totals, partition) as delivery
            from files qualify count(*) over (partition by delivery) > 1;
            set variable suspect_patterns = (select coalesce(list({{ sales_lake.as_pattern('location') }}), ['']) from suspects);
            create or replace temp table suspected_deliveries as
            select path, delivery, checksum from suspects
            inner join (
                select filename, md5(content) as checksum from read_blob(getvariable('suspect_patterns'))
            ) on location = filename
        {% endset %}
        {% do run_query(sql) %}
    {% endif %}
{% endmacro %}


{% macro suspected_deliveries() %}
    {% do return(adapter.dispatch('suspected_deliveries', 'sales_lake')()) %}
{% endmacro %}


{% macro duckdb__suspected_deliveries() -%}
    suspected_deliveries
{%- endmacro %}
