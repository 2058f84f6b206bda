{% macro list_files() %}
    {#- Every file below the lake's root, as (path, location, size_bytes, modified_at). -#}
    {% do return(adapter.dispatch('list_files', 'sales_lake')(sales_lake.lake_root())) %}
{% endmacro %}


{% macro duckdb__list_files(root) -%}
    {%- do sales_lake.connect_to(root) -%}
    {%- set pattern = sales_lake.escape_pattern(root) -%}
    {%- set patterns = [] -%}
    {%- if root.startswith('s3://') -%}
        {%- do patterns.append(pattern ~ '/**') -%}
    {%- elif execute -%}
        {#- One pattern for each level of folders, because ** would skip linked files and folders. -#}
        {%- for level in range(sales_lake.folder_depth(root) + 1) -%}
            {%- do patterns.append(pattern ~ '/*' * (level + 1)) -%}
        {%- endfor -%}
    {%- endif -%}
    {#- The root may be one file. -#}
    {%- do patterns.append(pattern) -%}
    select
        case
            when filename = {{ sales_lake.text(root) }} then parse_filename(filename)
            else filename[{{ root | length + 2 }}:]
        end as path,
        filename as location,
        cast(size as bigint) as size_bytes,
        last_modified as modified_at
    from read_blob({{ sales_lake.text_list(patterns) }})
{%- endmacro %}


{% macro folder_depth(root) %}
    {% set max_depth = 16 %}
    {% set survey = sales_lake.call_plugin('survey', root=root, most=max_depth + 1) %}
    {% do sales_lake.require_room_to_list(survey.files) if survey %}
    {% set found = namespace(depth=survey.depth if survey else none) %}
    {% for depth in range(max_depth + 1) if found.depth is none %}
        {% set folders = sales_lake.text(sales_lake.escape_pattern(root) ~ '/*' * (depth + 1) ~ '/') %}
        {% set found.depth = none if sales_lake.value_of('select count(*) from glob(' ~ folders ~ ')') else depth %}
    {% endfor %}
    {% if found.depth is none or found.depth > max_depth %}
        {% do sales_lake.refuse(
            root ~ ' has folders more than ' ~ max_depth
            ~ ' deep, which is the limit. Does a link point back at one of its parents?'
        ) %}
    {% endif %}
    {% do return(found.depth) %}
{% endmacro %}


{% macro require_room_to_list(files) %}
    {#- DuckDB holds a listing outside its memory limit and cannot spill it, so the process would be killed. -#}
    {% set bytes_per_file, files_that_always_fit = 2500, 200000 %}
    {% set limit = "select parse_formatted_bytes(current_setting('memory_limit'))" %}
    {% if files > files_that_always_fit and files * bytes_per_file > sales_lake.value_of(limit) %}
        {% do sales_lake.refuse(
            'The lake has {:,} files, and listing them takes about {:,} MB. Compact them, or build with more memory '
            '(sales_memory_limit).'.format(files, files * bytes_per_file // 10**6)
        ) %}
    {% endif %}
{% endmacro %}


{% macro wait_out_coarse_times() -%}
    {#- Where times are whole seconds (S3, some disks), a file rewritten within the second in which
        it was read would look unchanged for ever. Reading after that second has passed rules it out. -#}
    {%- if target.type == 'duckdb' -%}
        select sleep_ms(1100 - date_diff('millisecond', max(modified_at), now())) from {{ this }}
        where epoch_us(modified_at) % 1000000 = 0 and modified_at between now() - interval 1 second and now() + interval 1 second
        having count(*) > 0
    {%- endif -%}
{%- endmacro %}
