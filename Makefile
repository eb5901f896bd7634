CFLAGS ?= -O2
C_RULES := -std=c11 -D_POSIX_C_SOURCE=200809L -Wall -Wextra -Wpedantic -Werror -Iinclude
C_PROGRAMS := $(patsubst %.c,target/c/%,$(wildcard examples/c/*.c tests/c/*.c))
PYTHON_FILES := $(wildcard benches/*/*.py tests/*/*.py)
EXAMPLE := java -jar examples/java/target/crampon-example.jar
MAVEN := mvn --quiet
# Another selection of packages would give the dependencies other features, and so compile Arrow again.
RELEASE := --release --workspace --exclude crampon-header
WORKER_TESTS := jvm-bindings/presto,jvm-bindings/trino,tests/presto-server,tests/trino-server,tests/workers
NEWEST_SPARK := 4.3.0
CONFORMANCE := $(MAVEN) -pl tests/conformance --also-make test -Dtest='io.crampon.conformance.*Test' \
	-Dsurefire.failIfNoSpecifiedTests=false

.PHONY: conformance tpcds differential demo test test-rust test-java test-workers test-c trino-plugin presto-plugin debug-library release lint format dist bench
.NOTPARALLEL:

demo: release
	$(MAVEN) -Pexamples -pl examples/java --also-make package -Dcrampon.profile=release -Dmaven.test.skip
	rm -rf target/demo
	$(EXAMPLE) target/demo

test: test-rust test-java test-workers test-c

test-rust:
	cargo test --workspace

# With the tests' features, so that no dependency is compiled twice.
debug-library:
	cargo build --workspace --all-targets

test-java: debug-library
	$(MAVEN) package
	$(MAVEN) -pl tests/conformance,tests/spark --also-make package -Pwithout-iceberg -Dspark.version=$(NEWEST_SPARK) \
		-Dtest='io.crampon.conformance.*Test,CollationQueriesTest' -Dsurefire.failIfNoSpecifiedTests=false

test-workers: debug-library target/jdk-25
	$(MAVEN) -Pworkers -pl $(WORKER_TESTS) --also-make package -Dtest='io.crampon.workertest.*Test' \
		-Dsurefire.failIfNoSpecifiedTests=false

target/jdk-25:
	mkdir -p target
	jvm-bindings/trino/link-jdk $(CURDIR)/$@

# The collation tests at full size, against both Spark releases and icu_collator.
conformance: export CRAMPON_FULL = 1
conformance: release
	$(CONFORMANCE) -Dcrampon.profile=release
	$(CONFORMANCE) -Dcrampon.profile=release -Dspark.version=$(NEWEST_SPARK)
	cargo test --workspace --test collation

# Every TPC-DS query with Crampon on and off. `make test` runs a few.
tpcds: release
	CRAMPON_FULL=1 $(MAVEN) -pl tests/spark --also-make package -Dcrampon.profile=release -Dtest=TpcDsTest \
		-Dsurefire.failIfNoSpecifiedTests=false -Dsurefire.timeout=0

# Random tables against Iceberg Java. `make test` runs the first few.
SEED ?= 0
TABLES ?= 2000
differential: debug-library
	$(MAVEN) -pl jvm-bindings/core test -Dtest=RandomTablesTest -Dcrampon.seed=$(SEED) -Dcrampon.tables=$(TABLES) \
		-Dsurefire.timeout=0

# The C programs read the table that the Java example has Iceberg write, and files from presto-orc beside it.
test-c: $(C_PROGRAMS)
	$(MAVEN) -Pexamples -pl examples/java,tests/formats --also-make package -DskipTests
	rm -rf target/c/table
	$(EXAMPLE) target/c/table 20000
	java -cp tests/formats/target/classes:$$(cat tests/formats/target/classpath) io.crampon.formats.DwrfSample target/c/table-dwrf
	set -e; for program in $(C_PROGRAMS); do echo $$program; $$program target/c/table; done

target/c/%: %.c debug-library
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(C_RULES) $< -o $@ -Ltarget/debug -Wl,-rpath,$(CURDIR)/target/debug -lcrampon

lint: target/python/bin/ruff
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- --deny warnings
	$(MAVEN) --non-recursive spotless:check checkstyle:check
	$(CC) $(C_RULES) -fsyntax-only examples/c/*.c tests/c/*.c
	$(CXX) -std=c++17 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -x c++ include/crampon.h
	tests/dependencies.sh
	target/python/bin/ruff check $(PYTHON_FILES)
	target/python/bin/ruff format --check $(PYTHON_FILES)
	target/python/bin/mypy --strict --cache-dir target/mypy $(wildcard benches/*/*.py)

target/python/bin/ruff:
	python3 -m venv target/python
	target/python/bin/pip install --quiet mypy==1.18.2 ruff==0.14.4

format: target/python/bin/ruff
	target/python/bin/ruff format $(PYTHON_FILES)
	cargo fmt --all
	$(MAVEN) --non-recursive spotless:apply

# The library, and the PROGRAMS named.
PROGRAMS ?= crampon
release:
	cargo build $(RELEASE) --lib $(PROGRAMS:%=--bin %)

dist: release
	$(MAVEN) -pl jvm-bindings/spark --also-make package -Dcrampon.profile=release -Dmaven.test.skip
	rm -rf dist/bin dist/lib dist/include dist/jars
	mkdir -p dist/bin dist/lib dist/include dist/jars
	cp target/release/crampon dist/bin
	cp target/release/libcrampon.so dist/lib
	cp include/* dist/include
	cp jvm-bindings/core/target/crampon-core.jar jvm-bindings/spark/target/crampon-spark.jar dist/jars

trino-plugin: target/jdk-25
trino-plugin presto-plugin: %-plugin: release
	rm -rf jvm-bindings/$*/target/plugin dist/$*
	$(MAVEN) -Pworkers -pl jvm-bindings/$* --also-make package -Dcrampon.profile=release -Dmaven.test.skip
	mkdir -p dist/$*
	cp -r jvm-bindings/$*/target/plugin dist/$*/crampon

SUITES := $(patsubst benches/%/run,%,$(wildcard benches/*/run))
SUITE ?= $(SUITES)

bench:
	$(if $(filter-out $(SUITES),$(SUITE)),$(error SUITE must be one of: $(SUITES)))
	set -e; for suite in $(SUITE); do benches/$$suite/run; done
