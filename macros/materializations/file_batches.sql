{% macro wanted_files(node) -%}
    select * from {{ sales_lake.last_built(node.config.meta.get('files', 'int_file_plan')) }}
    where {{ node.config.meta.get('where', 'true') }}
{%- endmacro %}


{% macro unread_files(node) -%}
    {%- set max_bytes, max_files = node.config.meta.get('batch_bytes', 2**30), 2000 -%}
    with unread as (
        select
            *,
            (sum(size_bytes) over so_far - size_bytes) // {{ max_bytes }}
            + (row_number() over so_far - 1) // {{ max_files }} as part
        from ({{ sales_lake.wanted_files(node) }})
        where file_id not in (select file_id from {{ sales_lake.files_done(node.unique_id) }})
        window so_far as (partition by batch_key order by path)
    )
    select *, dense_rank() over (order by batch_key, part) as batch_number from unread
{%- endmacro %}


{% macro open_batch(files) %}
    {% set sql %}
        create or replace temp table batch_files as {{ files }};
        set variable batch_patterns = (
            select coalesce(list({{ sales_lake.as_pattern('location') }} order by path), ['']) from batch_files
        )
    {% endset %}
    {% do run_query(sql) %}
    {% if (sales_lake.setting('source') or '').startswith('s3://') %}
        {% do sales_lake.call_plugin(
            'prefetch_footers', urls=run_query('select location from batch_files limit 2000').columns[0].values()
        ) %}
    {% endif %}
{% endmacro %}


{% macro fail_if_batch_changed() -%}
    create or replace temp table changed_files as
    select error(
        'sales_lake: ' || batch_files.path || ' changed or vanished during the build. Run `dbt build` again.'
    )::varchar as problem
    from batch_files
    anti join read_blob(getvariable('batch_patterns')) as found
        on batch_files.location = found.filename
        and batch_files.size_bytes = found.size
        and batch_files.modified_at = found.last_modified
{%- endmacro %}


{% macro forget_files(relation, logic) %}
    {#- Drops what was read from files that are gone, or by other logic. True if nothing is left. -#}
    {% set done = sales_lake.files_done(model.unique_id) %}
    {% set keeper = model.config.meta.get('keep_while_in') %}
    {% set keeper = sales_lake.last_built(keeper) if keeper %}
    {% set exists = load_cached_relation(relation) is not none %}
    {% set sql %}
        create or replace temp table stale_files as
        select file_id from {{ done }} where case
            when {{ not exists }} then true
            -- File 0 records the SQL of a table that was made from no files.
            when file_id = 0 or file_id in (select file_id from ({{ sales_lake.wanted_files(model) }}))
                then logic != '{{ logic }}'
            else {{ 'file_id not in (select file_id from ' ~ keeper ~ ')' if keeper else 'true' }}
        end;
        select (select count(*) from stale_files) as stale, count(*) as known from {{ done }}
    {% endset %}
    {% set counts = run_query(sql).rows[0] %}
    {% if counts.stale %}
        {% call statement('main') %}
            {% if exists %}
                delete from {{ relation }} where file_id in (select file_id from stale_files);
            {% endif %}
            delete from {{ sales_lake.state_table('files_done') }}
            where model = '{{ model.unique_id }}' and file_id in (select file_id from stale_files)
        {% endcall %}
        {% do adapter.commit() %}
    {% endif %}
    {% do return(counts.stale == counts.known) %}
{% endmacro %}


{% macro fit_table(relation, select, replace) %}
    {#- Adds and widens columns, so that no batch is rounded to the types of an earlier one. -#}
    {% if replace %}
        {% do sales_lake.run_in_transaction(
            'create or replace table ' ~ relation ~ ' as select * from (' ~ select ~ '\n) limit 0'
        ) %}
    {% else %}
        {% set present = sales_lake.types_of(relation) %}
        {% set needed = sales_lake.types_of('select * from ' ~ relation ~ ' union all by name (' ~ select ~ '\n)') %}
        {% for name, type in needed.items() if present.get(name) != type %}
            {% set column = sales_lake.identifier(name) %}
            {% do run_query(
                'alter table ' ~ relation ~ (' alter ' ~ column ~ ' type ' if name in present else ' add ' ~ column ~ ' ')
                ~ type
            ) %}
        {% endfor %}
    {% endif %}
{% endmacro %}
