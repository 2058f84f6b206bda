{% macro reread(first_day='0001-01-01', last_day='9999-12-31') %}
    {% set gate = sales_lake.built_or_refuse('int_gate') %}
    {% set range = 'between date ' ~ sales_lake.text(first_day) ~ ' and date ' ~ sales_lake.text(last_day) %}
    {% set paths %}
        select path from {{ gate }} where is_listed and (day {{ range }} or outcome = 'rejected' and day is null)
        union
        select path from {{ sales_lake.last_built('int_file_plan') }} where partition_day {{ range }}
    {% endset %}
    {% do sales_lake.request_reread(paths) %}
    {% do log(
        'The next build will read {:,} file(s) again.'.format(sales_lake.value_of('select count(*) from (' ~ paths ~ ')')),
        info=true
    ) %}
{% endmacro %}


{% macro request_reread(paths) %}
    {#- A request becomes part of the file's id, so the file is new again. A null path stands for all. -#}
    {% set rereads = sales_lake.state_table('rereads') %}
    {% set sql %}
        merge into {{ rereads }} as rereads using ({{ paths }}) as requested (path)
        on rereads.path is not distinct from requested.path
        when matched then update set requested_by = '{{ invocation_id }}'
        when not matched then insert values (requested.path, '{{ invocation_id }}')
    {% endset %}
    {% do run_query(sql) %}
{% endmacro %}


{% macro rereads() %}
    {% set table = sales_lake.state_table('rereads') %}
    {#- A build makes the table after dbt has cached the schema's relations. -#}
    {% set exists = execute and target.type == 'duckdb'
        and (sales_lake.is_building() or adapter.get_relation(table.database, table.schema, table.identifier)) %}
    {% do return(table if exists else '(select cast(null as string) as path, cast(null as string) as requested_by limit 0)') %}
{% endmacro %}


{% macro built_or_refuse(name) %}
    {% do return(sales_lake.last_built(name) or sales_lake.refuse('There is nothing to work on yet. Run `dbt build` first.')) %}
{% endmacro %}
