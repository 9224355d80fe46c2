-- Columns take their defaults, and identities count.
CREATE TABLE #t (id int IDENTITY(10, 5), s char(3) DEFAULT 'x', n int NOT NULL CONSTRAINT df_n DEFAULT (7), twice AS n * 2)
INSERT #t DEFAULT VALUES INSERT INTO #t VALUES ('ab', DEFAULT), (NULL, 2.9) INSERT #t (n) SELECT '4'
SELECT id, s + '.', n, twice, SCOPE_IDENTITY() FROM #t ORDER BY id
> 10|x  .|7|14|25
> 15|ab .|7|14|25
> 20|NULL|2|4|25
> 25|x  .|4|8|25

-- An identity goes on after DELETE, and starts again after TRUNCATE.
CREATE TABLE counted (id int IDENTITY, n int) INSERT counted VALUES (1), (2) DELETE counted INSERT counted VALUES (3) SELECT id FROM counted
TRUNCATE TABLE counted INSERT counted VALUES (4)
SET IDENTITY_INSERT counted ON INSERT counted (id, n) VALUES (-1, 5), (8, 6) SET IDENTITY_INSERT counted OFF
INSERT counted VALUES (7) SELECT id FROM counted ORDER BY n
> 3
> 1
> -1
> 8
> 9

-- An identity takes no value unasked.
CREATE TABLE #t (id int IDENTITY, n int) INSERT #t (id, n) VALUES (1, 1)
!

-- Text that is too long is refused.
CREATE TABLE #t (s varchar(3)) INSERT #t VALUES ('abcd')
!

-- But spaces are cut.
CREATE TABLE #t (s varchar(3)) INSERT #t VALUES ('ab    ') SELECT s + '.' FROM #t
> ab .

-- An emoji takes two places.
CREATE TABLE #t (s nvarchar(2)) INSERT #t VALUES (N'a') UPDATE #t SET s += N'😀'
!

-- A key ignores case.
CREATE TABLE #t (k varchar(3) PRIMARY KEY) INSERT #t VALUES ('a') INSERT #t VALUES ('A ')
! duplicate

-- A unique column has one NULL at most.
CREATE TABLE #t (k int UNIQUE) INSERT #t VALUES (NULL), (NULL)
! duplicate

-- A statement that breaks a rule leaves nothing.
CREATE TABLE parents (id int PRIMARY KEY, n int CHECK (n > 0)) CREATE TABLE children (parent int REFERENCES parents)
INSERT parents VALUES (1, 1), (2, 1) INSERT children VALUES (1), (NULL)
BEGIN TRY INSERT children VALUES (2), (3) END TRY BEGIN CATCH SELECT ERROR_NUMBER() END CATCH
BEGIN TRY DELETE parents END TRY BEGIN CATCH SELECT ERROR_NUMBER() END CATCH
BEGIN TRY UPDATE parents SET n = n - 1 END TRY BEGIN CATCH SELECT ERROR_NUMBER() END CATCH
BEGIN TRY UPDATE parents SET id = 1 END TRY BEGIN CATCH SELECT ERROR_NUMBER() END CATCH
BEGIN TRY INSERT parents VALUES (NULL, 1) END TRY BEGIN CATCH SELECT ERROR_NUMBER() END CATCH
SELECT SUM(id), SUM(n), (SELECT COUNT(*) FROM children) FROM parents
> 547
> 547
> 547
> 2627
> 515
> 3|2|2

-- UPDATE and DELETE may join.
CREATE TABLE #t (id int, a int, b int) CREATE TABLE #s (id int, v int)
INSERT #t VALUES (1, 1, 2), (2, 3, 4), (3, 5, 6) INSERT #s VALUES (1, 10), (1, 10), (2, 20)
UPDATE #t SET a = b, b = a WHERE id = 3
UPDATE t SET t.a += s.v FROM #t t JOIN #s s ON s.id = t.id SELECT @@ROWCOUNT
UPDATE #t SET b = v FROM #s WHERE #s.id = #t.id AND v = 20
SELECT * FROM #t ORDER BY id
DELETE t FROM #t t LEFT JOIN #s s ON s.id = t.id WHERE s.id IS NULL DELETE TOP (1) FROM #t SELECT COUNT(*) FROM #t
> 2
> 1|11|2
> 2|23|20
> 3|6|5
> 1

-- A named query deletes repeated rows.
CREATE TABLE #t (k int, n int) INSERT #t VALUES (1, 1), (1, 2), (2, 3);
WITH ranked AS (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY n DESC) AS place FROM #t) DELETE FROM ranked WHERE place > 1
SELECT n FROM #t ORDER BY n
> 2
> 3

-- MERGE takes the first action that fits.
CREATE TABLE #t (sk int IDENTITY, k varchar(3), n int) INSERT #t VALUES ('a', 1), ('b', 2), ('c', 3), ('d', 4);
MERGE #t WITH (HOLDLOCK) AS t USING (VALUES ('A', 10), ('b', 0), ('c', 3), ('e', 50)) AS s (k, n) ON t.k = s.k
WHEN MATCHED AND s.n = 0 THEN DELETE
WHEN MATCHED AND s.n <> t.n THEN UPDATE SET n = 100 / s.n
WHEN NOT MATCHED BY TARGET THEN INSERT (k, n) VALUES (k, n)
WHEN NOT MATCHED BY SOURCE THEN UPDATE SET n = -n;
SELECT @@ROWCOUNT SELECT * FROM #t ORDER BY sk
> 4
> 1|a|10
> 3|c|3
> 4|d|-4
> 5|e|50

-- MERGE changes a row once.
CREATE TABLE #t (k int, n int) INSERT #t VALUES (1, 1);
MERGE INTO #t t USING (VALUES (1, 2), (1, 3)) s (k, n) ON t.k = s.k WHEN MATCHED THEN UPDATE SET n = s.n;
! more than once

-- SELECT INTO keeps types.
SELECT CAST('ab' AS varchar(2)) AS s, 7 AS n INTO #t SELECT n / 2 FROM #t INSERT #t VALUES ('abc', 1)
!

-- ALTER TABLE keeps the rows.
CREATE TABLE altered (id int NOT NULL, s varchar(2), gone int) INSERT altered VALUES (1, '12', 0), (2, '34', 0)
BEGIN TRAN DELETE altered WHERE id = 2
ALTER TABLE altered ADD flag bit NOT NULL DEFAULT 1, note int DEFAULT 5
ALTER TABLE altered DROP COLUMN gone
ALTER TABLE altered ALTER COLUMN s varchar(9)
ALTER TABLE altered ADD CONSTRAINT pk_altered PRIMARY KEY CLUSTERED (id ASC) COMMIT
GO
CREATE UNIQUE NONCLUSTERED INDEX by_s ON altered (s) WHERE s IS NOT NULL
INSERT altered (id, s) VALUES (2, 'long'), (3, NULL), (4, NULL)
EXEC sp_rename 'dbo.altered', 'renamed'
GO
SELECT * FROM renamed WHERE id < 3 ORDER BY id
> 1|12|1|NULL
> 2|long|1|5

-- A pool's tables have options.
CREATE TABLE pooled (id int NOT NULL, CONSTRAINT pk_pooled PRIMARY KEY NONCLUSTERED (id) NOT ENFORCED) WITH (DISTRIBUTION = HASH(id), CLUSTERED COLUMNSTORE INDEX)
INSERT pooled VALUES (1), (1)
CREATE TABLE pooled_new WITH (DISTRIBUTION = ROUND_ROBIN, HEAP) AS SELECT id + 1 AS id FROM pooled OPTION (LABEL = 'copy')
DROP TABLE pooled; RENAME OBJECT pooled_new TO pooled; UPDATE STATISTICS pooled
SELECT SUM(id) FROM shop.dbo.pooled
> 4

-- A rollback undoes rows and tables.
CREATE TABLE undone (n int) INSERT undone VALUES (1)
BEGIN TRANSACTION TRUNCATE TABLE undone BEGIN TRAN CREATE TABLE unmade (n int) COMMIT SELECT @@TRANCOUNT, COUNT(*) FROM undone ROLLBACK
SELECT @@TRANCOUNT, COUNT(*), OBJECT_ID('unmade') FROM undone
> 1|0
> 0|1|NULL
