{% macro hadoop_pattern(folder, paths, suffixes=['']) %}
    {#- Hadoop unescapes the choices once to expand them, and again to match them. -#}
    {% set choices, special = [], '[][{}*?,\\\\]' %}
    {% for path in paths %}
        {% for suffix in suffixes %}
            {% do choices.append('/' ~ modules.re.sub(special, '\\\\\\\\\\\\\\g<0>', path) ~ suffix) %}
        {% endfor %}
    {% endfor %}
    {% do return(modules.re.sub(special, '\\\\\\g<0>', folder) ~ '{' ~ choices | join(',') ~ '}') %}
{% endmacro %}


{% macro spark_files(format, folder, paths) %}
    {% do return(format ~ '.' ~ sales_lake.identifier(sales_lake.hadoop_pattern(folder, paths))) %}
{% endmacro %}


{% macro spark_lake_files(format, files) %}
    {#- Some rows of stg_files as one relation. They are named from the root's parent, as the root may be a file. -#}
    {% set parent = sales_lake.lake_root().rpartition('/')[0] %}
    {% set paths = [] %}
    {% for file in files %}
        {% do paths.append(file.location[parent | length + 1:]) %}
    {% endfor %}
    {% do return(sales_lake.spark_files(format, parent, paths)) %}
{% endmacro %}


{% macro spark_decoded(text) -%}
    coalesce(try_url_decode(replace({{ text }}, '+', '%2B')), {{ text }})
{%- endmacro %}


{% macro spark_location() -%}
    regexp_replace(path, '^file:/+', '/')
{%- endmacro %}


{% macro spark__list_files(root) -%}
    {%- if execute -%}
        {#- Spark's listing hides the folders that mark a Delta or Hudi table, unless they are named. -#}
        {%- set suffixes = ['', '/_delta_log', '/*/_delta_log', '/*/*/_delta_log', '/.hoodie', '/*/.hoodie', '/*/*/.hoodie'] -%}
        {%- set pattern = sales_lake.hadoop_pattern(root.rpartition('/')[0], [root.rpartition('/')[2]], suffixes) -%}
        {%- do run_query(
            'create or replace temporary view lake_listing using binaryFile options (path ' ~ sales_lake.text(pattern)
            ~ ", recursiveFileLookup 'true')"
        ) -%}
    {%- endif -%}
    select
        case
            when location = {{ sales_lake.text(root) }} then substring_index(location, '/', -1)
            else substr(location, {{ root | length + 2 }})
        end as path,
        *
    from (
        select
            {{ sales_lake.spark_location() }} as location, length as size_bytes, modificationTime as modified_at
        from lake_listing
    )
{%- endmacro %}


{% macro spark_footers(files) -%}
    {#- (location, footer) for each small file: the start of its footer, in hexadecimal. -#}
    {%- set small = (
        run_query('select location from ' ~ files ~ " where kind = 'data' and size_bytes < 32000000").rows if execute
    ) -%}
    {%- if small -%}
        {%- set length = (
            "conv(hex(concat(substr(content, -5, 1), substr(content, -6, 1), substr(content, -7, 1), substr(content, -8, 1))), 16, 10)"
        ) -%}
        select
            {{ sales_lake.spark_location() }} as location,
            if(substr(content, -4) = X'50415231', hex(substr(content, -8 - cast({{ length }} as int))), null) as footer
        from {{ sales_lake.spark_lake_files('binaryFile', small) }}
    {%- else -%}
        select '' as location, '' as footer where false
    {%- endif -%}
{%- endmacro %}


{% macro spark__file_plan() %}
    {% do return(ref('sales_lake', 'int_spark_file_plan')) %}
{% endmacro %}


{% macro spark__checksums(suspects) %}
    {% set files = run_query('select location from ' ~ suspects).rows %}
    {% do return(
        'select ' ~ sales_lake.spark_location() ~ ' as location, md5(content) as checksum from '
        ~ sales_lake.spark_lake_files('binaryFile', files) if files else none
    ) %}
{% endmacro %}
