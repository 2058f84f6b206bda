{% macro report_build(build, built) %}
    {% set gate = sales_lake.last_built('int_gate') %}
    {% set sql %}
        select
            count(distinct file_id) filter (is_listed and kind = 'data') as data_files,
            count(distinct file_id) filter (is_listed and kind != 'data') as ignored_files,
            coalesce(sum(row_count) filter (is_counted and outcome = 'kept'), 0) as kept_rows,
            min(day) filter (is_counted and outcome = 'kept') as first_day,
            max(day) filter (is_counted and outcome = 'kept') as last_day,
            (
                select string_agg(format('{} in {} ({})', row_count, path, status), '; ')
                from (
                    select path, status, sum(row_count) as row_count from {{ gate }}
                    where outcome = 'rejected' and file_id in ({{ sales_lake.files_read_now() }})
                    group by all order by row_count desc, path limit 5
                )
            ) as rejections
        from {{ gate }}
    {% endset %}
    {% set lake = run_query(sql).rows[0] %}
    {% if lake.rejections %}
        {% do exceptions.warn('Rejected rows: ' ~ lake.rejections ~ '. The table rejected_rows lists them all.') %}
    {% endif %}
    {% do sales_lake.report_frozen_changes() if 'frozen_changes' in built %}
    {% set is_exported = 'exports' in built and sales_lake.are_marts_tested() %}
    {% for line in [
        'Lake:    ' ~ ('the demo lake, ' if sales_lake.is_demo() else '') ~ sales_lake.lake_root(),
        'Files:   {:,} read, {:,} skipped as unchanged, {:,} ignored'.format(
            build.files_read, lake.data_files - build.files_read, lake.ignored_files
        ),
        'Rows:    {:,} read; the marts cover {:,}'.format(build.rows_read, lake.kept_rows)
        ~ (' from {} to {}'.format(lake.first_day, lake.last_day) if lake.first_day else ''),
        'Time:    {:.1f} s with {} thread(s) and a memory limit of {}'.format(build.seconds, build.threads, build.memory_limit),
        'Results: ' ~ target.path
        ~ (
            ' and ' ~ sales_lake.export_folder() if is_exported
            else ' (exports are written by a whole `dbt build`, after the tests)'
        ),
    ] %}
        {% do log(line, info=true) %}
    {% endfor %}
    {% if lake.last_day and 'sales_summary' in built
        and not sales_lake.value_of('select count(*) from ' ~ sales_lake.last_built('sales_summary')) %}
        {% do log(
            'sales_summary is empty: its window starts on ' ~ sales_lake.summary_window().first_day
            ~ ' and holds no sales. Set sales_as_of (the last day with sales is ' ~ lake.last_day
            ~ ') or sales_window_days.',
            info=true
        ) %}
    {% endif %}
{% endmacro %}


{% macro report_frozen_changes() %}
    {% if sales_lake.setting('freeze_before') %}
        {% set days = run_query('select count(*), min(day), max(day) from ' ~ sales_lake.last_built('frozen_changes')).rows[0] %}
        {% if days[0] %}
            {% do exceptions.warn(
                'The lake now gives other figures for {} frozen day(s), from {} to {}. '
                'sales_freeze_before keeps the old ones. The table frozen_changes shows both.'.format(*days)
            ) %}
        {% endif %}
    {% endif %}
{% endmacro %}
