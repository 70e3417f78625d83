# Sourced by the scripts beside it: installs what the machine lacks, and says so.

# from_debian PROGRAM PACKAGE...
from_debian() {
  local program=$1 sudo=
  shift
  command -v "$program" >/dev/null && return
  if ! command -v apt-get >/dev/null; then
    echo "$program is missing, and this is not Debian. Install it (Debian calls it: $*), then run this again." >&2
    exit 1
  fi
  echo "Installing $* from Debian, for $program" >&2
  [ "$(id -u)" = 0 ] || sudo=sudo
  $sudo apt-get update -qq >&2
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >&2
}

provide_node() {
  from_debian node nodejs
  from_debian npm npm
}

provide_brokers() {
  # Ahead of Debian's wrappers in /usr/sbin, which insist on the system's own user and folders.
  PATH=/usr/lib/rabbitmq/bin:$PATH
  from_debian rabbitmq-server rabbitmq-server
  from_debian redis-server redis-server
}

# Two major versions with pg_upgrade, which Debian does not have side by side.
provide_postgres_majors() {
  local major folder
  for major in 17 18; do
    folder=$HOME/.cache/afterword/postgresql-$major
    [ -x "$folder/bin/pg_upgrade" ] && continue
    if ! command -v micromamba >/dev/null; then
      echo "PostgreSQL $major is missing. Install micromamba, or put it in $folder, then run this again." >&2
      exit 1
    fi
    echo "Installing PostgreSQL $major from conda-forge, for pg_upgrade" >&2
    micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "postgresql=$major" >&2
  done
}

provide_test_tools() {
  provide_postgres_majors
  provide_node
  provide_brokers
  PATH=$PATH:/usr/sbin
  from_debian pgbouncer pgbouncer
  from_debian nginx nginx-light
  from_debian openssl openssl
  from_debian chromium chromium fonts-dejavu-core
  from_debian chromedriver chromium-driver
  from_debian pg_dump postgresql-client
  from_debian promtool prometheus
}

# is_older_than_sources FILE PATH...: whether the file is missing, or a pom or source below the paths is newer.
is_older_than_sources() {
  [ ! -f "$1" ] || [ -n "$(find "${@:2}" \( -name target -o -name node_modules -o -name .git \) -prune -o \
    \( -name pom.xml -o -path '*/src/main/*' \) -newer "$1" -print -quit)" ]
}

# classpath_of MODULE: builds the module first if the build is missing or stale, and prints its class path.
classpath_of() {
  local root list
  root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
  list=$root/$1/target/classpath
  if is_older_than_sources "$list" "$root"; then
    echo "Building $1" >&2
    MAVEN_OPTS="${MAVEN_OPTS:-} -Djansi.noreset=true" \
    mvn --batch-mode --quiet --file "$root/pom.xml" -Dquick --projects "$1" --also-make compile \
      org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath \
      -DincludeScope=runtime -Dmdep.outputFile=target/classpath >&2 || return
    touch "$list"
  fi
  echo "$root/$1/target/classes:$(cat "$list")"
}
