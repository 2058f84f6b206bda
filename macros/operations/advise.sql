{% macro advise(minutes=60) %}
    {% do sales_lake.check_settings() %}
    {% do sales_lake.apply_guardrails() %}
    {% do sales_lake.open_session() %}
    {% set lake = sales_lake.time_a_sample() %}
    {% set engine = run_query("select current_setting('threads') as threads, current_setting('memory_limit') as memory, current_setting('max_temp_directory_size') as spill").rows[0] %}
    {% set past = sales_lake.largest_past_build(lake.bytes) %}
    {% set seconds = past.seconds * lake.bytes / past.bytes_read if past else lake.seconds %}
    {% set allowed = minutes | float * 60 %}
    {#- Taking 70% of the ideal speed-up, and 128 cores as the largest machine that is easy to rent. -#}
    {% set cores = (engine.threads * seconds / allowed / 0.7) | round(0, 'ceil') | int if allowed > 0 else 9999 %}
    {% set spill_bytes = past.peak_spill_bytes * lake.bytes / past.bytes_read if past and past.peak_spill_bytes else 0 %}
    {% set is_spill_short = spill_bytes > sales_lake.value_of('select parse_formatted_bytes(' ~ sales_lake.text(engine.spill) ~ ')') %}
    {% for line in [
        'Lake:     {:,} files, {:,.2f} GB, about {:,.0f} rows'.format(lake.files, lake.bytes / 1e9, lake.rows),
        'Machine:  {} thread(s), {} of memory for DuckDB, {} of spill space'.format(engine.threads, engine.memory, engine.spill),
        'Estimate: a first build takes about {:,.0f} s, judging by '.format(seconds) ~ (
            'a build that read {:,.2f} GB in {:,.0f} s, with {:,.0f} MB of memory and {:,.0f} MB of spill'.format(
                past.bytes_read / 1e9, past.seconds, (past.peak_memory_bytes or 0) / 1e6, (past.peak_spill_bytes or 0) / 1e6
            ) if past else 'a timed sample of {:,} rows'.format(lake.sampled_rows)
        ),
        'Advice:   ' ~ (
            'Get a bigger machine. The build would spill about {:,.0f} GB, which is more than there is room for.'.format(spill_bytes / 1e9) if is_spill_short
            else 'Stay. That is within {} minutes, and later builds read only new files.'.format(minutes) if seconds <= allowed
            else 'Get a bigger machine. About {} cores would finish within {} minutes, and only the first build needs them.'.format(cores, minutes) if cores <= 128
            else 'Move to Spark (--target spark). No one machine would finish within {} minutes. If the first build may take longer, stay: it resumes, and later builds read only new files.'.format(minutes)
        ),
    ] %}
        {% do log(line, info=true) %}
    {% endfor %}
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
    {% set rows = run_query(sql).rows if runs else [] %}
    {% do return(dict(rows[0].items(), seconds=rows[0].seconds | float) if rows else none) %}
{% endmacro %}
