{% test unique_key(model, columns, with_dimensions=false) %}

{%- set dimensions = sales_lake.settings().dimensions if with_dimensions else [] %}

select {{ columns | join(', ') }}
from {{ model }}
group by {{ 'source,' if with_dimensions and sales_lake.settings().sources }} {{ columns | join(', ') }}{% for name in dimensions %}, {{ adapter.quote(name ~ '_1' if name in columns else name) }}{% endfor %}
having count(*) > 1{% for column in columns %} or {{ column }} is null{% endfor %}

{% endtest %}
