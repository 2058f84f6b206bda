{% macro block_of(id) -%}
    {{ sales_lake.engine().block_of(id) if execute }}
{%- endmacro %}


{% macro bitmap_of(id) -%}
    {{ sales_lake.engine().bitmap_of(id) if execute }}
{%- endmacro %}


{% macro has_blocks(file_id) -%}
    ({{ file_id }} < 0)
{%- endmacro %}
