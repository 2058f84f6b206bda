{% macro setting(name) %}
    {% set definition = sales_lake.setting_definitions()[name] %}
    {#- The graph never depends on a setting, so a changed environment needs no new parse. -#}
    {% set value = sales_lake.given_setting(name) if execute else none %}
    {#- The ci target builds the demo lake in a corner of its own, whatever is set for the real one. -#}
    {% set is_for_the_real_lake = target.name == 'ci' and (
        name in ('source', 'export', 'iceberg_catalog')
        or definition.get('lake') and sales_lake.given_setting('source') not in (none, 'demo')
    ) %}
    {% if value is none or is_for_the_real_lake %}
        {% do return(definition.get('default')) %}
    {% endif %}
    {% do return(sales_lake.parse_setting(name, value, definition)) %}
{% endmacro %}


{% macro given_setting(name) %}
    {% set value = var('sales_' ~ name, none) %}
    {% if value is none %}
        {% set value = env_var('SALES_' ~ name | upper, '') %}
    {% endif %}
    {% do return(none if value == '' else value) %}
{% endmacro %}


{% macro parse_setting(name, value, definition) %}
    {% set kind = definition.get('kind') %}
    {% if kind == 'mapping' %}
        {% set parsed = fromyaml(value) if value is string else value %}
        {% if parsed is not mapping %}
            {% do sales_lake.refuse('sales_' ~ name ~ ' must be a mapping of names to SQL expressions.') %}
        {% endif %}
        {% set expressions = {} %}
        {% for key, expression in parsed.items() %}
            {% do expressions.update({key | string | lower: 'null' if expression is none else expression | string | trim}) %}
        {% endfor %}
        {% do return(expressions) %}
    {% elif kind == 'list' and value is not mapping %}
        {% do return(
            sales_lake.split_at_commas(value) if value is string
            else [value | string] if value is number
            else value | map('string') | list
        ) %}
    {% endif %}

    {% set text = value | string %}
    {% set is_valid = (
        (value is string or value is not iterable) and modules.re.fullmatch(definition.get('pattern', '(?s).+'), text)
    ) %}
    {% if is_valid and kind == 'zone' %}
        {% set is_valid = text in modules.pytz.all_timezones_set %}
    {% elif is_valid and kind == 'date' %}
        {% set first = modules.datetime.date.fromisoformat(text[:8] ~ '01') %}
        {% set is_valid = (first + modules.datetime.timedelta(text[8:] | int - 1)).month == first.month %}
    {% endif %}
    {% if not is_valid %}
        {#- A URL may hold credentials, so it is not repeated. -#}
        {% do sales_lake.refuse(
            'sales_' ~ name ~ ' must be ' ~ definition.get('expected', 'plain text')
            ~ ('.' if '://' in text else ', not "' ~ text ~ '".')
        ) %}
    {% endif %}
    {% do return(text | int if kind == 'integer' else text | lower in ('true', '1') if kind == 'boolean' else text) %}
{% endmacro %}


{% macro split_at_commas(text) %}
    {#- "a, f(b, c)" and "(a, f(b, c))" both give ["a", "f(b, c)"]. -#}
    {% set found = namespace(depth=0, parts=[''], groups=0) %}
    {% for token in modules.re.findall("'[^']*'|\"[^\"]*\"|(?s:.)", text | trim) %}
        {% set found.groups = found.groups + (1 if found.depth == 0 else 0) %}
        {% set found.depth = found.depth + {'(': 1, '[': 1, '{': 1, ')': -1, ']': -1, '}': -1}.get(token, 0) %}
        {% do found.parts.append('' if token == ',' and found.depth == 0 else found.parts.pop() ~ token) %}
    {% endfor %}
    {% if found.groups == 1 and found.parts[0][0] in '([' %}
        {% do return(sales_lake.split_at_commas(found.parts[0][1:-1])) %}
    {% endif %}
    {% do return(found.parts | map('trim') | select | list) %}
{% endmacro %}


{% macro refuse(message) %}
    {% do exceptions.raise_compiler_error(message) %}
{% endmacro %}
