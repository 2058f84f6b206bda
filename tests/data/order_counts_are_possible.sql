-- No mart has more orders than lines, or fewer than none.
{%- for mart in [ref('daily_sales'), ref('monthly_sales'), ref('monthly_totals'), ref('sales_summary')] %}
    select total_orders from {{ mart }}
    where total_orders not between 0 and total_lines
    {{ 'union all' if not loop.last }}
{%- endfor %}
