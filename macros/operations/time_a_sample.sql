{% macro time_a_sample() %}
    {#- Runs the real scanning models on a few files, into temporary tables, and scales their time up. -#}
    {% set max_files, max_bytes, max_rows = 400, 150 * 10**6, 15 * 10**6 %}
    {#- What a build costs beyond its scan: dbt itself, each cell's way through the marts (in
        thread-seconds), and counting orders or ranking versions (as a multiple of storing the rows). -#}
    {% set dbt_seconds, cell_seconds, rows_factor = 3.5, 8e-6, 2.2 %}
    {% set listing_seconds = sales_lake.seconds_of(
        'create or replace temp table listed as ' ~ sales_lake.sample_sql('stg_files')
    ) %}
    {% set files %}
        select * from listed where kind = 'data'
        window shuffled as (order by file_id)
        qualify row_number() over shuffled <= {{ max_files }} and sum(size_bytes) over shuffled - size_bytes < {{ max_bytes }}
    {% endset %}
    {% do sales_lake.open_batch(files) %}
    {% do run_query(
        'create or replace temp table sample_stg_files as from batch_files; create or replace temp view batch as '
        ~ sales_lake.read_footers()
    ) %}
    {% set footer_seconds = sales_lake.seconds_of(
        'create or replace temp table sample_int_file_footers as ' ~ sales_lake.sample_sql('int_file_footers')
    ) %}
    {% do run_query('create or replace temp table plan as ' ~ sales_lake.sample_sql('int_file_plan')) %}
    {% do sales_lake.open_batch(
        'from plan where batch_key = (select batch_key from plan group by all order by sum(row_count) desc limit 1)'
    ) %}
    {% do run_query('create or replace temp view batch as from (' ~ sales_lake.read_sales() ~ ') where file_row < ' ~ max_rows) %}
    {% do run_query('create or replace temp view sample_int_batch_rows as ' ~ sales_lake.sample_sql('int_batch_rows')) %}
    {% set scan_seconds = sales_lake.seconds_of(
        'create or replace temp table cells as ' ~ sales_lake.sample_sql('int_file_summaries')
    ) %}
    {% set rows_seconds = sales_lake.seconds_of(
        'create or replace temp table stored as ' ~ sales_lake.sample_sql('int_file_rows')
    ) %}
    {% set sql %}
        select
            count(*) as files, sum(size_bytes) as bytes,
            (select count(*) from plan) as sampled_files,
            (select greatest(1, sum(row_count)) from cells) as sampled_rows,
            sum(size_bytes) * (select sum(row_count) / sum(size_bytes) from plan) as row_count,
            (select count(distinct (day, category, country)) from cells) / current_setting('threads') as cells_per_thread
        from listed where kind = 'data'
    {% endset %}
    {% set lake = run_query(sql).rows[0] %}
    {% set per_sample = scan_seconds + rows_factor * rows_seconds + cell_seconds * lake.cells_per_thread | float %}
    {% do return({
        'files': lake.files, 'bytes': lake.bytes, 'rows': lake.row_count, 'sampled_rows': lake.sampled_rows,
        'seconds': dbt_seconds + listing_seconds + footer_seconds * lake.files / lake.sampled_files
            + per_sample * lake.row_count | float / lake.sampled_rows,
    }) %}
{% endmacro %}


{% macro sample_sql(name) %}
    {#- A model's SQL, reading temporary tables named sample_<model> in place of its refs. -#}
    {% set code = modules.re.sub('(?s)\\{\\{ config\\(.*?\\) \\}\\}\n', '', graph.nodes['model.sales_lake.' ~ name].raw_code) %}
    {% do return(render(modules.re.sub("\\{\\{ ref\\('(\\w+)'\\) \\}\\}", 'sample_\\1', code))) %}
{% endmacro %}


{% macro seconds_of(sql) %}
    {% set start = modules.datetime.datetime.now() %}
    {% do run_query(sql) %}
    {% do return((modules.datetime.datetime.now() - start).total_seconds()) %}
{% endmacro %}
