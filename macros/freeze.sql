{% macro frozen_before() -%}
    {#- The freeze that the gate last accepted, as SQL. Before the gate it is the last build's. -#}
    {%- set day = sales_lake.engine().frozen_before if execute and model.resource_type != 'unit_test' else none -%}
    date '{{ day or '0001-01-01' }}'
{%- endmacro %}


{% macro mapped_fields(source) -%}
    cast(case {{ source }}
        {%- for name, fields in (sales_lake.engine().mapped_fields() if execute else {}).items() %}
            when '{{ name }}' then [{% for field in fields %}{{ sales_lake.text(field) }}, {% endfor %}]
        {%- endfor %}
    end as varchar[])
{%- endmacro %}


{% macro frozen_days_without(columns) -%}
    {%- set gate = ref('sales_lake', 'int_gate') -%}
    {%- if columns and sales_lake.engine().frozen_before -%}
        select distinct day from {{ gate }}
        where
            is_counted and outcome = 'kept'
            and not list_has_all(mapped_fields, list_intersect({{ columns }}, {{ sales_lake.mapped_fields('source') }}))
    {%- else -%}
        select cast(null as date) as day
        where false
    {%- endif -%}
{%- endmacro %}
