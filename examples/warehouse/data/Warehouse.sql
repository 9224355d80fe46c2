CREATE SCHEMA stg;
GO
CREATE TABLE stg.FactSales (SaleId bigint, SaleDate date, ProductCode varchar(10), Amount decimal(18,2))
  WITH (DISTRIBUTION = ROUND_ROBIN, HEAP);
CREATE TABLE stg.Customer (CustomerId int, Name nvarchar(100), Note nvarchar(200))
  WITH (DISTRIBUTION = ROUND_ROBIN, HEAP);
CREATE TABLE stg.Orders (OrderId int, CustomerId int, OrderDate date, Amount decimal(18,2))
  WITH (DISTRIBUTION = ROUND_ROBIN, HEAP);

CREATE TABLE dbo.DimCustomer (CustomerId int NOT NULL, Name nvarchar(100), Note nvarchar(200));
INSERT INTO dbo.DimCustomer VALUES (1, N'Ada (old)', NULL);
INSERT INTO dbo.DimCustomer VALUES (9, N'Ida', N'No longer in the shop');

CREATE TABLE dbo.DailyRevenue (OrderDate date, CustomerId int, Revenue decimal(18,2));
CREATE TABLE dbo.CustomerRevenue
  (CustomerId int NOT NULL, Name nvarchar(100), Orders int, Revenue decimal(18,2), LastOrder date);
CREATE TABLE dbo.LoadLog (RunId varchar(36), RowsCopied bigint);
GO
CREATE PROCEDURE dbo.SumUpOrders @Day date AS
BEGIN
  DELETE FROM dbo.DailyRevenue WHERE OrderDate = @Day;
  INSERT INTO dbo.DailyRevenue (OrderDate, CustomerId, Revenue)
  SELECT OrderDate, CustomerId, SUM(Amount) FROM stg.Orders GROUP BY OrderDate, CustomerId;
END
