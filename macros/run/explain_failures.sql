{% macro explain_failed_batch(node, message) %}
    {#- DuckDB names no file for some damaged pages, or for an expression that does not fit a file. -#}
    {% if 'Compilation Error' not in message and 'sales_lake:' not in message %}
        {% set batch = run_query(
            'select path from (' ~ sales_lake.unread_files(node) ~ ') where batch_number = 1 order by path'
        ).columns[0].values() %}
        {% if batch and not modules.re.search('Out of Memory|No space left', message) %}
            {% if not batch | select('in', message) | list %}
                {% do log(
                    'The error arose in ' ~ ('this file: ' if batch | length == 1 else 'one of ' ~ batch | length ~ ' files: ')
                    ~ batch[:10] | join(', ') ~ (', ...' if batch | length > 10 else '')
                    ~ '. If one is damaged, `dbt run-operation check_files` finds it. Otherwise check that the expressions '
                    'in sales_columns, sales_filter and sales_dimensions fit their types.',
                    info=true
                ) %}
            {% endif %}
            {% do log(
                'Replace a damaged or half-written file, wait for its writer, or leave it out with sales_exclude. '
                'Then run `dbt build` again.',
                info=true
            ) %}
        {% endif %}
    {% endif %}
{% endmacro %}


{% macro explain_exhaustion(message, build) %}
    {% if 'max_temp_directory_size' in message %}
        {% do log(
            'The job needs more spill space than ' ~ build.max_temp_size
            ~ '. Raise sales_max_temp_size or sales_memory_limit. The next build resumes.',
            info=true
        ) %}
    {% elif 'Out of Memory' in message %}
        {% do log(
            'The job does not fit in ' ~ build.memory_limit
            ~ '. Raise sales_memory_limit, or lower sales_duckdb_threads. The next build resumes.',
            info=true
        ) %}
    {% elif modules.re.search('No space left|File too large|quota exceeded', message) %}
        {% do log(
            'The disk is full. Free some space, or move SALES_DATABASE, sales_temp_directory or sales_export. '
            'The next build resumes.',
            info=true
        ) %}
    {% endif %}
{% endmacro %}
