{% macro file_patterns(plan) %}
    {#- The lake's files that have rows, as a literal list, so that a compiled analysis runs anywhere. -#}
    {% set sql = 'select ' ~ sales_lake.as_pattern('location') ~ ' from ' ~ plan ~ ' where row_count > 0 order by path' %}
    {% do return(sales_lake.text_list(run_query(sql).columns[0].values() if sales_lake.can_analyse() else [])) %}
{% endmacro %}


{% macro can_analyse() %}
    {#- `docs generate` compiles the analyses too, and should neither open the lake nor list its files. -#}
    {% do return(flags.WHICH != 'generate' and sales_lake.last_built('rejected_rows') is not none) %}
{% endmacro %}


{% macro rows_of_files(paths) %}
    {#- The typed rows of some files, as the scan sees them, with each source row as JSON. -#}
    {% set parts = [] %}
    {% if sales_lake.can_analyse() %}
        {% set plan = sales_lake.last_built('int_file_plan') %}
        {% set files = ' from ' ~ plan ~ ' where path in (' ~ paths ~ ')' %}
        {% for key in run_query('select distinct batch_key::varchar' ~ files).columns[0].values() %}
            {% do sales_lake.open_batch('select *' ~ files ~ ' and batch_key = ' ~ key) %}
            {% do parts.append(
                'select columns(lambda name: name not in (\'order_date\', \'__any_day\')) from ('
                ~ sales_lake.without_batch_state(sales_lake.read_sales(with_source_row=true), plan) ~ ')'
            ) %}
        {% else %}
            {% do sales_lake.open_batch('select *' ~ files) %}
            {% do parts.append('select *, null::json as source_row from (' ~ sales_lake.read_sales() ~ ')') %}
        {% endfor %}
    {% endif %}
    {% do return(parts | join('\nunion all\n') or 'select null') %}
{% endmacro %}


{% macro row_rules() %}
    {#- ref() would put int_batch_rows ahead of the `batch` that it selects from. -#}
    {% do return(render(graph.nodes['model.sales_lake.int_batch_rows'].raw_code) if execute else 'select null') %}
{% endmacro %}


{% macro analyzed_plan(query) %}
    {% if sales_lake.can_analyse() %}
        {% do return(run_query('explain (analyze, format json) ' ~ query).rows[0][1]) %}
    {% endif %}
    {% do return('{}') %}
{% endmacro %}
