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
        {%- do sales_lake.call_plugin('check_listable', root=root) -%}
        {#- One pattern for each level of folders, because ** would skip linked files and folders. -#}
        {%- for depth in range(17) -%}
            {%- do patterns.append(pattern ~ '/*' * (depth + 1)) -%}
            {%- if not sales_lake.value_of('select count(*) from glob(' ~ sales_lake.text(patterns[-1] ~ '/') ~ ')') -%}
                {%- break -%}
            {%- elif loop.last -%}
                {%- do sales_lake.refuse(root ~ ' has folders more than 16 deep, which is the limit. Does a link point back at one of its parents?') -%}
            {%- endif -%}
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


{% macro wait_out_coarse_times() -%}
    {#- Where times are whole seconds (S3, some disks), a file rewritten within the second in which
        it was read would look unchanged for ever. Reading after that second has passed rules it out. -#}
    {%- if target.type == 'duckdb' -%}
        select sleep_ms(1100 - date_diff('millisecond', max(modified_at), now())) from {{ this }}
        where epoch_us(modified_at) % 1000000 = 0 and modified_at between now() - interval 1 second and now() + interval 1 second
        having count(*) > 0
    {%- endif -%}
{%- endmacro %}
