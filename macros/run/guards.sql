{% macro require_current_listing() %}
    {#- Under --select, a scan must not file its results under ids that stand for other logic. -#}
    {% set listed = run_query('select build_id, logic from ' ~ sales_lake.last_built('stg_files') ~ ' limit 1').rows[0] %}
    {% if listed.build_id != invocation_id and listed.logic != sales_lake.scan_logic() %}
        {% do sales_lake.refuse('The settings or the SQL changed after the lake was listed. Run `dbt build`, or select +' ~ model.name ~ '.') %}
    {% endif %}
{% endmacro %}


{% macro require_gate() %}
    {#- Under --select, a model must not mix what the gate accepted with what a later, refused build read. -#}
    {% if execute and target.type == 'duckdb' %}
        {% set gate = sales_lake.last_built('int_gate') %}
        {% set sql %}
            select
                (select sum(superseded_digest) from {{ gate }}) is not distinct from (
                    select sum(hash(hash(file_id, file_row))) from {{ sales_lake.last_built('int_repeated_keys') }} where is_superseded
                )
                and not exists (
                    select file_id from {{ gate }} where kind = 'data'
                    except
                    select file_id from {{ sales_lake.state_table('files_done') }} where model = 'model.sales_lake.int_file_summaries'
                )
        {% endset %}
        {% if not gate or not sales_lake.value_of(sql) %}
            {% do sales_lake.refuse('The lake was read again after the gate last accepted it. Run `dbt build`, or select +' ~ model.name ~ '.') %}
        {% endif %}
    {% endif %}
{% endmacro %}
