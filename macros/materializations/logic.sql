{% macro model_logic(except) %}
    {#- A fingerprint of the running model's SQL and of the tables that it reads, but for `except`.
        The database's name is left out, so that renaming the file changes nothing. -#}
    {% set parts = [sales_lake.without_comments(sql.replace(adapter.quote(this.database), ''))] %}
    {% for parent in sales_lake.parent_tables() if parent.name not in except %}
        {% do parts.append(
            sales_lake.value_of(
                'select sum(hash(hash(parent)))::varchar from ' ~ sales_lake.relation_of(parent) ~ ' as parent'
            )
        ) %}
    {% endfor %}
    {% do return(local_md5(parts | join('|'))) %}
{% endmacro %}


{% macro parent_tables(node=none) %}
    {% set parents = [] %}
    {% for id in (node or model).depends_on.nodes | sort if id in graph.nodes %}
        {% set parent = graph.nodes[id] %}
        {% do parents.extend(sales_lake.parent_tables(parent) if parent.config.materialized == 'ephemeral' else [parent]) %}
    {% endfor %}
    {% do return(parents | unique(attribute='unique_id') | list) %}
{% endmacro %}


{% macro without_comments(code) %}
    {% do return(modules.re.sub('(?m)^\\s*(--.*\\s*)*', '', modules.re.sub('(?s)\\{#.*?#\\}', '', code))) %}
{% endmacro %}


{% macro scan_logic() %}
    {#- A fingerprint of all that decides a file's summary: settings, and the code of the scanning
        models with the models, seeds, macros and variables that they use. It is part of each file_id. -#}
    {% if not execute %}
        {% do return('') %}
    {% endif %}
    {% set code = {} %}
    {% for name in ('int_file_summaries', 'int_file_rows', 'int_file_samples') %}
        {% do sales_lake.collect_code('model.sales_lake.' ~ name, code) %}
    {% endfor %}
    {% for name in ('read_footers', 'read_sales') %}
        {% do sales_lake.collect_code('macro.sales_lake.' ~ name, code) %}
    {% endfor %}
    {% set parts = [sales_lake.without_comments(code | dictsort | map('last') | join('\n'))] %}
    {% for function, name in modules.re.findall('\\b(var|env_var)\\(\\s*[\'"](\\w+)[\'"]\\s*[,)]', parts[0]) %}
        {% do parts.append(var(name, none) if function == 'var' else env_var(name, '')) %}
    {% endfor %}
    {% for name, definition in sales_lake.setting_definitions().items() if definition.get('scan') %}
        {% do parts.append(sales_lake.setting(name) or {'row_is': 'order'}.get(name)) %}
    {% endfor %}
    {% do return(local_md5(tojson(parts, sort_keys=true))) %}
{% endmacro %}


{% macro collect_code(id, code) %}
    {% set kind, package, name = id.split('.')[:3] %}
    {#- The listing and the settings reach a summary only through values that are counted anyway. -#}
    {% if id not in code and kind in ('model', 'seed', 'macro') and package not in ('dbt', 'dbt_duckdb', 'dbt_spark')
        and name not in ('stg_files', 'setting', 'setting_definitions') %}
        {% set node = context[package][name].macro if kind == 'macro' else graph.nodes[id] %}
        {% do code.update({id: node.macro_sql if kind == 'macro' else node.raw_code or node.checksum.checksum}) %}
        {% for parent in node.depends_on.macros + (node.depends_on.nodes if kind == 'model' else []) %}
            {% do sales_lake.collect_code(parent, code) %}
        {% endfor %}
    {% endif %}
{% endmacro %}
