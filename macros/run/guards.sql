{% macro require_current_listing() %}
    {#- Under --select, a scan must not file its results under ids that stand for other logic. -#}
    {% set listed = run_query('select build_id, logic from ' ~ sales_lake.last_built('stg_files') ~ ' limit 1').rows[0] %}
    {% if listed.build_id != invocation_id and listed.logic != sales_lake.scan_logic() %}
        {% do sales_lake.refuse(
            'The settings or the SQL changed after the lake was listed. Run `dbt build`, or select +' ~ model.name ~ '.'
        ) %}
    {% endif %}
{% endmacro %}


{% macro require_whole_scan() %}
    {#- Under --select, the gate must not accept files that one of the scanning models has yet to read. -#}
    {% if execute and target.type == 'duckdb' %}
        {% set files = "(from {} where kind = 'data')" %}
        {% set listed = files.format(sales_lake.last_built('stg_files')) %}
        {% set counted = files.format(sales_lake.last_built('int_file_days')) %}
        {% set plan, ranked = sales_lake.last_built('int_file_plan'), sales_lake.files_done('int_repeated_keys') %}
        {% set sql %}
            {% for wanted, condition, present in [
                (listed, true, plan),
                (listed, true, counted),
                (counted, true, listed),
                (plan, true, sales_lake.files_done('int_file_summaries')),
                (plan, 'needs_rows', sales_lake.files_done('int_file_rows')),
                (plan, 'needs_sample', sales_lake.files_done('int_file_samples')),
                (listed, sales_lake.is_change_feed(), ranked),
                (ranked, true, '(from ' ~ listed ~ ' where ' ~ sales_lake.is_change_feed() ~ ')'),
            ] %}
                {{ 'select' if loop.first else 'or' }}
                exists (from {{ wanted }} anti join {{ present }} using (file_id) where {{ condition }})
            {% endfor %}
        {% endset %}
        {% do sales_lake.require_current_listing() %}
        {% if sales_lake.value_of(sql) %}
            {% do sales_lake.refuse(
                'The listed lake has not been read in full. Run `dbt build`, or select +' ~ model.name ~ '.'
            ) %}
        {% endif %}
    {% endif %}
{% endmacro %}


{% macro require_gate() %}
    {#- Under --select, a model must not mix what the gate accepted with what a later, refused build read. -#}
    {% if execute and target.type == 'duckdb' %}
        {% set gate = sales_lake.last_built('int_gate') %}
        {% set sql %}
            select
                (select sum(superseded_digest) from {{ gate }}) is not distinct from (
                    select sum(hash(hash(file_id, file_row))) from {{ sales_lake.last_built('int_repeated_keys') }}
                    where is_superseded
                )
                and not exists (
                    select file_id from {{ gate }} where kind = 'data'
                    except
                    select file_id from {{ sales_lake.files_done('int_file_summaries') }}
                )
        {% endset %}
        {% if not gate or not sales_lake.value_of(sql) %}
            {% do sales_lake.refuse(
                'The lake was read again after the gate last accepted it. Run `dbt build`, or select +' ~ model.name ~ '.'
            ) %}
        {% endif %}
    {% endif %}
{% endmacro %}
