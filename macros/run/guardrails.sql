{% macro apply_guardrails() %}
    {% set limits = {
        'memory_limit': sales_lake.setting('memory_limit'),
        'threads': sales_lake.setting('duckdb_threads'),
        'temp_directory': sales_lake.setting('temp_directory'),
        'max_temp_directory_size': sales_lake.setting('max_temp_size'),
    } %}
    {#- A consumer's engine keeps its own settings, except for those that it sets through ours. -#}
    {% if not sales_lake.is_package() %}
        {% do limits.update(sales_lake.limits_for_this_machine(limits), preserve_insertion_order='false') %}
        {#- Each file is read once, so caching it would only hold memory. -#}
        {% do limits.update(enable_external_file_cache='false') %}
        {% do run_query("call enable_logging('Metrics'); call truncate_duckdb_logs()") %}
    {% endif %}
    {% if limits.temp_directory %}
        {% set folder = sales_lake.absolute_path(limits.temp_directory) %}
        {% do sales_lake.make_folder(folder.rpartition('/')[0]) %}
        {#- DuckDB refuses to set the folder again once it has spilled, even to the same one. -#}
        {% set is_set = folder == sales_lake.value_of("select current_setting('temp_directory')") %}
        {% do limits.update(temp_directory=none if is_set else folder) %}
    {% endif %}
    {% for name, value in limits.items() if value %}
        {% do run_query('set global ' ~ name ~ ' = ' ~ sales_lake.text(value)) %}
    {% endfor %}
{% endmacro %}


{% macro limits_for_this_machine(given) %}
    {% set python_bytes, bytes_per_thread, spill_bytes = 220 * 2**20, 200 * 2**20, 50 * 10**9 %}
    {% set temp_directory = given.temp_directory or target.path ~ '.tmp' %}
    {% set machine = sales_lake.call_plugin('machine', folder=temp_directory) or {} %}
    {% set sql %}
        reset global memory_limit;
        reset global threads;
        with machine as (
            select
                -- DuckDB's own defaults know container limits: 80% of the memory, and every core.
                least(
                    parse_formatted_bytes(current_setting('memory_limit')) / 0.8, {{ machine.get('memory_bytes') or 'null' }}
                ) as memory_bytes,
                least(current_setting('threads'), {{ machine.get('cores', 'null') }}) as cores
        )
        select
            coalesce(
                {{ sales_lake.text(given.memory_limit) }},
                greatest(64, (0.75 * memory_bytes - {{ python_bytes }}) / 2**20)::bigint || 'MiB'
            ) as memory_limit,
            greatest(1, least(cores, parse_formatted_bytes(memory_limit) // {{ bytes_per_thread }}))::integer as threads
        from machine
    {% endset %}
    {% set sized = run_query(sql).rows[0] %}
    {% do return({
        'memory_limit': sized.memory_limit,
        'threads': given.threads or sized.threads,
        'temp_directory': temp_directory,
        'max_temp_directory_size': given.max_temp_directory_size
            or [spill_bytes, machine.get('free_bytes', 2 * spill_bytes) * 9 // 10] | min ~ 'B',
    }) %}
{% endmacro %}


{% macro open_session() %}
    {#- Settings of one model's own connection: the zone for users' expressions, and the spill meter. -#}
    {% set sql %}
        set session timezone = {{ sales_lake.text(sales_lake.setting('timezone')) }};
        set enable_profiling = 'no_output';
        set tracked_metrics = ['system.peak_temp_dir_size']
    {% endset %}
    {% do run_query(sql) %}
{% endmacro %}
