{% macro unless_any(problems, result) -%}
    {#- Follows `select * from <result>`. Fails the query with the first few problems, if there are any,
        even where the result has no rows. -#}
    union all
    select {{ result }}.*
    from (
        select string_agg(problem, chr(10)) as message
        from (select problem from {{ problems }} order by problem limit 10) as first_problems
    ) as refusal
    left join {{ result }} on false
    where case when refusal.message is not null then {{ sales_lake.fail("'sales_lake: ' || refusal.message") }} else false end
{%- endmacro %}
