-- Names and aliases come in many forms.
CREATE TABLE #t ([a b] int, "c" int, RowId int) INSERT #t VALUES (1, 2, 3)
SELECT x = [a b], t.C 'y', rowid AS [z]]] /* a /* nested */ comment */ FROM #t t WITH (NOLOCK) OPTION (MAXDOP 1)
> 1|2|3

-- NULL sorts first, and text without case.
SELECT s FROM (VALUES ('b'), (NULL), ('C'), ('A')) v(s) ORDER BY s
SELECT TOP (2) s FROM (VALUES ('b'), (NULL), ('C')) v(s) ORDER BY 1 DESC
> NULL
> A
> b
> C
> C
> b

-- Groups ignore case.
CREATE TABLE #t (s varchar(5), exact varchar(5) COLLATE Latin1_General_CS_AS) INSERT #t VALUES ('a', 'a'), ('A', 'A'), ('B', 'B')
SELECT COUNT(DISTINCT s), COUNT(DISTINCT exact), MAX(s), (SELECT COUNT(*) FROM (SELECT s FROM #t GROUP BY s) g),
  (SELECT COUNT(*) FROM (SELECT exact FROM #t GROUP BY exact) g), (SELECT COUNT(*) FROM (SELECT s FROM #t UNION SELECT 'b') u),
  (SELECT COUNT(*) FROM #t WHERE exact = 'a'), (SELECT COUNT(*) FROM (SELECT DISTINCT exact FROM #t) d) FROM #t
> 2|3|B|2|3|2|1|3

-- Aggregates keep the type of integers.
SELECT AVG(n), SUM(n) / 2, COUNT(*) / 2, CAST(AVG(d) AS varchar), COUNT(NULLIF(n, 1)), STRING_AGG(n, ',') WITHIN GROUP (ORDER BY n DESC)
FROM (VALUES (1, 1.0), (2, 2.0), (2, 2.0)) v(n, d)
> 1|2|1|1.666666|2|2,2,1

-- A sum of integers overflows.
SELECT SUM(n) FROM (VALUES (2147483647), (1)) v(n)
!

-- A group may be of an expression, with a long translation.
SELECT CONVERT(varchar(7), CAST(t AS datetime), 120) AS m, COUNT(*) FROM (VALUES ('2025-01-01'), ('1/9/2025'), ('2025-02-01')) v(t)
GROUP BY CONVERT(varchar(7), CAST(t AS datetime), 120) HAVING COUNT(*) > 1 ORDER BY m
> 2025-01|2

-- ROLLUP.
SELECT k, SUM(n), GROUPING(k) FROM (VALUES ('a', 1), ('b', 2)) v(k, n) GROUP BY ROLLUP(k) ORDER BY k
> NULL|3|1
> a|1|0
> b|2|0

-- Window functions.
SELECT n, ROW_NUMBER() OVER (PARTITION BY k ORDER BY n DESC), LAG(n, 1, 0) OVER (ORDER BY n),
  SUM(n) OVER (ORDER BY n ROWS BETWEEN 1 PRECEDING AND CURRENT ROW), ROW_NUMBER() OVER (ORDER BY (SELECT NULL)) * 0
FROM (VALUES ('a', 1), ('A', 2), ('b', 4)) v(k, n) ORDER BY n
> 1|2|0|1|0
> 2|1|1|3|0
> 4|1|2|6|0

-- A UNION converts to the highest type.
SELECT '10' AS n UNION ALL SELECT 9 UNION SELECT NULL EXCEPT SELECT 3 ORDER BY n
> NULL
> 9
> 10

-- Pages of rows.
SELECT n FROM (VALUES (1), (2), (3), (4)) v(n) ORDER BY n OFFSET 1 ROWS FETCH NEXT 2 ROWS ONLY
> 2
> 3

-- Named queries may recur.
WITH n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4), twice AS (SELECT i * 2 AS j FROM n)
SELECT SUM(j), (SELECT COUNT(*) FROM twice) FROM twice
> 20|4

-- Joins and subqueries.
CREATE TABLE #a (k varchar(3), n int) CREATE TABLE #b (k char(3), m int)
INSERT #a VALUES ('x', 1), ('y', 2) INSERT #b VALUES ('X', 10), ('X', 20)
SELECT a.k, b.m FROM #a a LEFT OUTER JOIN #b b ON a.k = b.k ORDER BY a.k, b.m
SELECT #a.*, top1.m FROM #a OUTER APPLY (SELECT TOP 1 m FROM #b WHERE #b.k = #a.k ORDER BY m DESC) top1 ORDER BY n
SELECT n FROM #a WHERE k NOT IN (SELECT k FROM #b) AND NOT EXISTS (SELECT * FROM #b WHERE m = n)
> x|10
> x|20
> y|NULL
> x|1|20
> y|2|NULL
> 2

-- A subquery gives one value at most.
SELECT (SELECT n FROM (VALUES (1), (2)) v(n))
!

-- A name must be plain.
SELECT n FROM (VALUES (1)) a(n), (VALUES (2)) b(n)
! ambiguous

-- STRING_SPLIT.
SELECT value FROM (VALUES ('b,,a')) v(list) CROSS APPLY STRING_SPLIT(list, ',') WHERE value <> '' ORDER BY value
> a
> b

-- OPENJSON.
SELECT id, city FROM OPENJSON(N'{"rows": [{"id": 1, "at": {"city": "Oslo"}}, {"id": "2"}]}', '$.rows') WITH (id int, city nvarchar(9) '$.at.city') ORDER BY id
SELECT [key], value, type FROM OPENJSON(N'["x", 5, null]') ORDER BY 1
> 1|Oslo
> 2|NULL
> 0|x|1
> 1|5|2
> 2|NULL|0

-- A view sees its table as it is now.
CREATE TABLE dbo.viewed (n int)
GO
CREATE VIEW dbo.halves (half) AS SELECT n / 2 FROM viewed
GO
INSERT viewed VALUES (7) SELECT half FROM dbo.halves
DROP VIEW halves DROP TABLE viewed
> 3

-- OBJECT_ID tells what exists.
IF OBJECT_ID(N'[dbo].[present]', N'U') IS NOT NULL DROP TABLE dbo.present
CREATE TABLE present (n int) CREATE TABLE #t (n int)
SELECT IIF(OBJECT_ID('Present') IS NULL, 0, 1), OBJECT_ID('present', 'V'), OBJECT_ID('absent'), IIF(OBJECT_ID('tempdb..#t') IS NULL, 0, 1),
  OBJECT_NAME(OBJECT_ID('dbo.present')), COL_LENGTH('present', 'n'), COL_LENGTH('present', 'm')
SELECT OBJECT_NAME(OBJECT_ID(name)) FROM (VALUES ('[dbo].present')) v(name)
> 1|NULL|NULL|1|present|4|NULL
> present

-- The catalog views have the declared types.
IF NOT EXISTS (SELECT * FROM sys.schemas WHERE name = 'listed') EXEC('CREATE SCHEMA listed')
CREATE TABLE listed.items (id int IDENTITY CONSTRAINT pk_items PRIMARY KEY, name nvarchar(20) NOT NULL, price decimal(9,2), note varchar(max))
SELECT COLUMN_NAME, DATA_TYPE, CHARACTER_MAXIMUM_LENGTH, NUMERIC_PRECISION, NUMERIC_SCALE, IS_NULLABLE FROM INFORMATION_SCHEMA.COLUMNS
WHERE TABLE_SCHEMA = 'listed' ORDER BY ORDINAL_POSITION
SELECT TABLE_NAME, TABLE_TYPE FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = 'LISTED'
SELECT k.COLUMN_NAME FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS c JOIN INFORMATION_SCHEMA.KEY_COLUMN_USAGE k ON c.CONSTRAINT_NAME = k.CONSTRAINT_NAME
WHERE c.CONSTRAINT_TYPE = 'PRIMARY KEY' AND c.TABLE_SCHEMA = 'listed'
SELECT c.name, y.name, c.max_length, c.is_identity FROM sys.tables t JOIN sys.columns c ON c.object_id = t.object_id
JOIN sys.types y ON y.user_type_id = c.user_type_id WHERE SCHEMA_NAME(t.schema_id) = 'listed' AND c.column_id < 3 ORDER BY c.column_id
> id|int|NULL|10|0|NO
> name|nvarchar|20|NULL|NULL|NO
> price|decimal|NULL|9|2|YES
> note|varchar|-1|NULL|NULL|YES
> items|BASE TABLE
> id
> id|int|4|1
> name|nvarchar|40|0
