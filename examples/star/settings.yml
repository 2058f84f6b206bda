# In this folder: sales-lake build --vars "$(cat settings.yml)"

# What stands at the top is every source's default.
sales_row_is: line
sales_lookups:
  orders: {source: orders, key: order_id}
  products: {source: products.csv, key: product_id}
  stores: {source: stores.csv, key: store_id, match: orders.store_id}
sales_columns:
  order_date: orders.order_date
  customer_id: orders.customer_id
  currency: orders.currency
  category: products.category
  country: stores.country
  amount: quantity * unit_price
  discount_rate: 0
  quantity: quantity
  cost: quantity * unit_cost
sales_dimensions: {brand: products.brand}

sales_sources:
  web:
    source: lines
  shops:
    source: tills
    timezone: Europe/Berlin
    lookups:
      stores: {source: stores.csv, key: store_id}
    columns:
      order_id: receipt
      order_date: sold_at
      customer_id: null
      currency: "'EUR'"
      amount: pieces * unit_price
      quantity: pieces
      cost: pieces * unit_cost
  refunds:
    source: refunds.csv
    row_is: return
    columns: {order_date: refunded_on, amount: refund}

sales_shared_customers: true
sales_levels: [brand]
sales_currency: EUR
sales_rates: {source: rates.csv}
sales_as_of: "2025-04-30"
