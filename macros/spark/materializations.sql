{#- Spark recomputes everything, so each incremental materialization is a plain table. -#}
{% materialization by_file, adapter='spark' %}
    {% do run_query(
        'create or replace temporary view batch as ' ~ sales_lake.spark_sales_rows(model.config.meta.get('where', 'true'))
    ) %}
    {% do return(materialization_table_spark()) %}
{% endmaterialization %}


{% materialization by_key, adapter='spark' %}
    {% do return(materialization_table_spark()) %}
{% endmaterialization %}


{% materialization by_period, adapter='spark' %}
    {% do return(materialization_table_spark()) %}
{% endmaterialization %}


{% materialization export, adapter='spark' %}
    {% set tables = {'rejected_rows': sales_lake.last_built('rejected_rows'), '_state/gate': sales_lake.last_built('int_gate')} %}
    {% for mart in sales_lake.parent_tables() %}
        {% do tables.update({mart.name: sales_lake.relation_of(mart)}) %}
    {% endfor %}
    {% for name, relation in tables.items() if sales_lake.are_marts_tested() %}
        {% do run_query(
            'insert overwrite directory ' ~ sales_lake.text(sales_lake.export_folder() ~ '/' ~ name ~ '.parquet')
            ~ " using parquet options (compression 'zstd') select /*+ rebalance */ * from " ~ relation
        ) %}
    {% endfor %}
    {% do store_raw_result('main', message='OK', code='OK', rows_affected=none) %}
    {% do return({'relations': []}) %}
{% endmaterialization %}


{#- Refuses a seed that was saved in another form, where dbt's loader would guess its columns. -#}
{% materialization seed, adapter='spark' %}
    {% set headers = model.config.meta.get('headers') %}
    {% if not headers %}
        {% do return(materialization_seed_default()) %}
    {% endif %}
    {% set table = load_agate_table() %}
    {% set names = table.column_names | map('trim') | map('lower') | list %}
    {% if headers | reject('in', names) | list %}
        {% do sales_lake.refuse(
            'On Spark, ' ~ model.original_file_path ~ ' must be comma-separated, and start with the header '
            ~ headers | join(',') ~ '.'
        ) %}
    {% endif %}
    {% do store_result('agate_table', response='OK', agate_table=table) %}
    {% do run_query('drop table if exists ' ~ this) %}
    {% call statement('main') %}
        create table {{ this }} as select * from values ({{ (['cast(null as string)'] * headers | length) | join(', ') }})
        {%- for row in table %},
            ({% for name in headers %}trim({{ sales_lake.text(row[names.index(name)]) }}){{ ', ' if not loop.last }}{% endfor %})
        {%- endfor %}
        as seed ({{ headers | join(', ') }}) where {{ headers[0] }} != ''
    {% endcall %}
    {% do return({'relations': [this.incorporate(type='table')]}) %}
{% endmaterialization %}
