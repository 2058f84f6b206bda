{% macro advise(minutes=60) %}
    {% if not modules.re.fullmatch('\\d*\\.?\\d+', minutes | string) or minutes | float <= 0 %}
        {% do sales_lake.refuse('minutes must be a number above 0.') %}
    {% endif %}
    {% do sales_lake.check_settings() %}
    {% do sales_lake.apply_guardrails() %}
    {% do sales_lake.open_session() %}
    {% set lake = sales_lake.time_a_sample() %}
    {% set sql %}
        select
            current_setting('threads') as threads, current_setting('memory_limit') as memory,
            current_setting('max_temp_directory_size') as spill, parse_formatted_bytes(spill) as spill_bytes
    {% endset %}
    {% set engine = run_query(sql).rows[0] %}
    {% set past = sales_lake.largest_past_build(lake.bytes) %}
    {% if past %}
        {% set scale = lake.bytes / past.bytes_read %}
        {% set seconds, spill_bytes = past.seconds | float * scale, (past.peak_spill_bytes or 0) * scale %}
        {% set evidence = 'a build that read {:,.2f} GB in {:,.0f} s, with {:,.0f} MB of memory and {:,.0f} MB of spill'.format(
            past.bytes_read / 1e9, past.seconds, (past.peak_memory_bytes or 0) / 1e6, (past.peak_spill_bytes or 0) / 1e6
        ) %}
    {% else %}
        {% set seconds, spill_bytes, evidence = lake.seconds, 0, 'a timed sample of {:,} rows'.format(lake.sampled_rows) %}
    {% endif %}
    {% for line in [
        'Lake:     {:,} files, {:,.2f} GB, about {:,.0f} rows'.format(lake.files, lake.bytes / 1e9, lake.rows),
        'Machine:  {} thread(s), {} of memory for DuckDB, {} of spill space'.format(engine.threads, engine.memory, engine.spill),
        'Estimate: a first build takes about {:,.0f} s, judging by {}'.format(seconds, evidence),
        'Advice:   ' ~ sales_lake.verdict(seconds, spill_bytes, minutes, engine).split() | join(' '),
    ] %}
        {% do log(line, info=true) %}
    {% endfor %}
{% endmacro %}


{% macro verdict(seconds, spill_bytes, minutes, engine) %}
    {#- Assumes 70% of the ideal speed-up, and 128 cores as the largest machine that is easy to rent. -#}
    {% set cores = (engine.threads * seconds / (minutes | float * 60) / 0.7) | round(0, 'ceil') | int %}
    {% if spill_bytes > engine.spill_bytes %}
        Get a bigger machine. The build would spill about {{ (spill_bytes / 1e9) | round | int }} GB, and there is less room.
    {% elif seconds <= minutes | float * 60 %}
        Stay. That is within {{ minutes }} minutes, and later builds read only new files.
    {% elif cores <= 128 %}
        Get a bigger machine. About {{ cores }} cores would finish within {{ minutes }} minutes, and only the first build needs them.
    {% else %}
        Move to Spark (--target spark): no one machine would finish within {{ minutes }} minutes.
        If the first build may take longer, stay. It resumes, and later builds read only new files.
    {% endif %}
{% endmacro %}


{% macro largest_past_build(lake_bytes) %}
    {#- Only a build that read much of this lake with today's threads says more than a sample does. -#}
    {% set runs = sales_lake.last_built('build_runs') %}
    {% set sql %}
        select seconds, bytes_read, peak_memory_bytes, peak_spill_bytes from {{ runs }}
        where status = 'success' and threads = current_setting('threads') and bytes_read >= {{ lake_bytes }} / 2
            and source = {{ sales_lake.text('demo' if sales_lake.is_demo() else sales_lake.lake_root()) }}
        order by started_at desc limit 1
    {% endset %}
    {% do return(run_query(sql).rows | first if runs else none) %}
{% endmacro %}
