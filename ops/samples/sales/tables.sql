-- An invented company's sales in 2025 and 2026. Every name and figure is made up, and the same each time.

CREATE TABLE customers (id integer PRIMARY KEY, name text NOT NULL, region text NOT NULL);
INSERT INTO customers VALUES
    (1, 'Exempelbageriet AB', 'North'), (2, 'Låtsasbolaget AB', 'North'), (3, 'Alva Påhittsson', 'North'),
    (4, 'Fiktivfrakt AB', 'South'), (5, 'Madeup Mills Ltd', 'South'), (6, 'Иван Выдумкин', 'South'),
    (7, 'Pretendia Foods Ltd', 'West'), (8, '架空商事株式会社', 'West'), (9, 'Bertil Uppdiktad', 'West');

-- Each region reports once a month. North's report for March 2026 never came.
CREATE TABLE reports (region text, month date, PRIMARY KEY (region, month));
INSERT INTO reports
SELECT DISTINCT region, month::date
FROM customers, generate_series(timestamp '2025-01-01', '2026-12-01', '1 month') month
WHERE (region, month) <> ('North', '2026-03-01');

CREATE TABLE orders (
    customer integer NOT NULL REFERENCES customers,
    day date NOT NULL,
    product text NOT NULL,
    revenue numeric(12, 2) NOT NULL,
    cost numeric(12, 2) NOT NULL
);
INSERT INTO orders
SELECT id, month + draw % 28, product, revenue, revenue * cost_share
FROM customers JOIN reports USING (region),
     (VALUES ('Wheat flour', 9, 0.62), ('Rye flour', 5, 0.71), ('Oats', 3, 0.55), ('Bran', 2, 1.38))
         AS products (product, size, cost_share),
     LATERAL (SELECT ('x' || left(md5(id || product || to_char(month, 'YYYYMM')), 6))::bit(24)::integer AS draw) drawn,
     LATERAL (SELECT size * (2 + id * 4 % 9) * (50000 + draw % 100000) / 100.0 AS revenue) priced;

CREATE VIEW sales AS SELECT name AS customer, region, day, product, revenue, cost FROM orders JOIN customers ON id = customer;

-- A sentence for each region whose reports do not cover a period. NULL stands for no limit.
CREATE FUNCTION gaps(since date, until date, only_region text) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    WITH kept AS (SELECT min(month) AS first, (max(month) + interval '1 month -1 day')::date AS last FROM reports)
    SELECT format('%s has not reported %s.', region, to_char(month, 'YYYY-MM'))
    FROM kept, (SELECT DISTINCT region FROM customers) regions,
         generate_series(date_trunc('month', greatest(since, first)::timestamp), least(until, last), '1 month') month
    WHERE region = coalesce(only_region, region) AND (region, month::date) NOT IN (SELECT * FROM reports)
    UNION ALL
    SELECT format('The data covers only %s to %s.', first, last) FROM kept WHERE since < first OR until > last
$$;
