# Apache Spark, for the tests in this folder and for ./dev bench spark.
name: haul-spark
channels: [conda-forge, nodefaults]
dependencies:
  - pyspark=4.1
  - openjdk=21  # The newest that this Spark runs on
  - python=3.13  # ./dev looks for Spark in this version's site-packages
