{#- Seeds with config.meta.headers are edited in spreadsheets, so they may come back with another
    separator, a title above the header, or columns moved or added. Other seeds load as usual. -#}
{% materialization seed, adapter='duckdb' %}
    {% if not model.config.meta.get('headers') %}
        {% do return(materialization_seed_default()) %}
    {% endif %}
    {% set relation = this.incorporate(type='table') %}
    {% do sales_lake.run_in_transaction(sales_lake.load_seed(model)) %}
    {% do store_result('agate_table', response='OK', agate_table=run_query('select * from ' ~ relation)) %}
    {% do sales_lake.finish_model(relation) %}
    {% do return({'relations': [relation]}) %}
{% endmaterialization %}


{% macro load_seed(seed) %}
    {% set headers = seed.config.meta.headers %}
    {% set file = sales_lake.as_pattern(sales_lake.text(adapter.get_seed_file_path(seed))) %}
    {% set header = sales_lake.find_header(sales_lake.value_of('select content from read_text(' ~ file ~ ')'), seed) %}
    create or replace table {{ sales_lake.relation_of(seed) }} as
    select
        {%- for name in headers %}
        nullif(trim(column{{ header.names.index(name) }}), '') as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from read_csv(
        {{ file }}, auto_detect = false, header = false, skip = {{ header.line }}, delim = {{ sales_lake.text(header.separator) }},
        quote = '"', escape = '"', null_padding = true, strict_mode = false, parallel = false,
        columns = { {% for name in header.names %}'column{{ loop.index0 }}': 'varchar', {% endfor %} }
    )
    where {{ headers[0] }} is not null
{% endmacro %}


{% macro load_missing_seeds() %}
    {#- So that a first `dbt run`, which loads no seeds, works too. -#}
    {% for id, seed in graph.nodes.items() if id.startswith('seed.sales_lake.')
        and seed.config.meta.get('headers') and id not in selected_resources %}
        {% do run_query(sales_lake.load_seed(seed)) if not adapter.get_relation(seed.database, seed.schema, seed.alias) %}
    {% endfor %}
{% endmacro %}


{% macro find_header(content, seed) %}
    {% set headers = seed.config.meta.headers %}
    {% for line in modules.re.split('\r\n|\r|\n', content) %}
        {% set line_number = loop.index %}
        {% for separator in ',;\t|' %}
            {% set names = line.lower().split(separator) | map('trim', ' "\ufeff\u00a0') | list %}
            {% if headers | reject('in', names) | list == [] %}
                {% do return({'line': line_number, 'separator': separator, 'names': names}) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {% do sales_lake.refuse(seed.original_file_path ~ ' needs a header row with the columns ' ~ headers | join(' and ') ~ '.') %}
{% endmacro %}
