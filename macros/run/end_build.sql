{% macro end_build(results) %}
    {% if sales_lake.is_building() %}
        {% do adapter.dispatch('end_build', 'sales_lake')(results) %}
    {% endif %}
{% endmacro %}


{% macro duckdb__end_build(results) %}
    {% set failures = results | selectattr('status', 'in', ['error', 'fail', 'skipped']) | list %}
    {% set tests = results | selectattr('node.resource_type', 'in', ['test', 'unit_test']) | map(attribute='status') | list %}
    {% set failed_nodes = failures | rejectattr('status', 'eq', 'skipped') | map(attribute='node.name') %}
    {% set summaries = sales_lake.last_built('int_file_summaries') %}
    {% set sql %}
        update {{ sales_lake.state_table('builds') }}
        set
            status = '{{ 'failed' if failures else 'success' }}',
            files_read = read.files, rows_read = read.row_count, bytes_read = read.bytes,
            seconds = round(epoch(now() - started_at), 2),
            tests_passed = {{ tests | select('eq', 'pass') | list | length }},
            tests_failed = {{ tests | select('in', ['fail', 'error']) | list | length }},
            failed_nodes = nullif({{ sales_lake.text(failed_nodes | join(', ')) }}, ''),
            peak_memory_bytes = (
                select 1024 * try_cast(regexp_extract(content, 'VmHWM:\s*(\d+)', 1) as bigint)
                from read_text('/proc/self/status')
            ),
            peak_spill_bytes = (
                select max(try_cast(regexp_extract(message, 'peak_temp_dir_size, .value.: (\d+)', 1) as bigint))
                from duckdb_logs()
            )
        from (
            {% if summaries %}
                select count(*), coalesce(sum(row_count), 0), coalesce(sum(size_bytes), 0)
                from {{ sales_lake.last_built('int_file_plan') }}
                where file_id in ({{ sales_lake.files_read_now() }})
            {% else %}
                select 0, 0, 0
            {% endif %}
        ) as read (files, row_count, bytes)
        where build_id = '{{ invocation_id }}'
        returning *
    {% endset %}
    {% set build = run_query(sql).rows[0] %}
    {% for result in failures if result.status == 'error' and result.node.config.materialized == 'by_file' %}
        {% do sales_lake.explain_failed_batch(graph.nodes[result.node.unique_id], result.message) %}
    {% endfor %}
    {% for result in failures if result.status == 'error' %}
        {% do sales_lake.explain_exhaustion(result.message, build) %}
    {% endfor %}
    {% set built = results | selectattr('node.package_name', 'eq', 'sales_lake') | map(attribute='node.name') | list %}
    {% if not failures and 'int_gate' in built %}
        {% do sales_lake.report_build(build, built) %}
    {% endif %}
{% endmacro %}


{% macro files_read_now() -%}
    select file_id from {{ sales_lake.files_done('int_file_summaries') }} where build_id = '{{ invocation_id }}'
{%- endmacro %}
