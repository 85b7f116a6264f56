#!/bin/sh
# SPDX-License-Identifier: MIT
# pagerank-mpi agrees with one process, while each rank reads, holds and sends only its share.

# shellcheck source=t/mpi/common.sh
. "$(dirname "$0")/mpi/common.sh"
needs_ranks doc/examples/pagerank-mpi

# agrees RANKS ARGUMENT...
agrees() {
    count=$1
    shift
    run pagerank --all "$@"
    mv out alone
    mv err alone-err
    launch "$count" doc/examples/pagerank-mpi --all "$@" || fail "$(cat err)"
    holds err "ranks $count,"
    holds err "back end: $GPUVEC_BACKEND"
    scores_agree alone out
    awk 'NF > 2' alone >top
    awk 'NF > 2' out >top-of-ranks
    same top top-of-ranks
}

# agrees_in_shares FILE RANKS ARGUMENT...
agrees_in_shares() {
    file=$1 count=$2
    shift 2
    agrees "$count" "$@" "$file"
    awk '/cannot be read in shares/ { exit 1 }' err || fail "$(cat err)"
}

# A rank sends 8 bytes for each other rank that has an edge from one of its nodes. This counts those
# from the file, the ranks' numbers of nodes, and the ids in order.
sends_its_halo() {
    agrees_in_shares random.txt "$1" --stats
    awk 'FILENAME == "err" && $1 == "rank" { ends[ranks++] = total += $4; sent[$2 + 0] = $15 }
        FILENAME == "out" && NF == 2 { while (seen >= ends[at + 0]) at++; owner[$1] = at + 0; seen++ }
        FILENAME == "random.txt" && owner[$1] != owner[$2] && !wants[$1, owner[$2]]++ {
            halo[owner[$1]] += 8
        }
        END {
            for (rank = 0; rank < ranks; rank++)
                if (sent[rank] != halo[rank] + 0) {
                    print "rank " rank " sends " sent[rank] " bytes, and its halo has " halo[rank]
                    exit 1
                }
            exit ranks != wanted || (ranks > 1 && !halo[0])
        }' wanted="$1" err out random.txt || fail "$(cat err)"
}

repeats_its_bits() {
    sends_its_halo 3
    mv out first
    launch 3 doc/examples/pagerank-mpi --all random.txt || fail "$(cat err)"
    same first out
}

# A process's resident memory says nothing of a GPU's, and a checker adds to it.
shares_the_generated_graph() {
    agrees 4 --stats
    awk -v resident="$([ "$GPUVEC_BACKEND${GPUVEC_TEST_WRAPPER-}" != cpu ] || echo 1)" '
        function most(a, b) { return a > b ? a : b }
        $1 == "peak" { allocated_alone = $4; resident_alone = $6 }
        $1 == "rank" {
            ranks++; edges += $6; ghosts += $8; sent += $15
            most_edges = most(most_edges, $6)
            most_allocated = most(most_allocated, $(NF - 2))
            most_resident = most(most_resident, $NF)
        }
        END {
            exit !(ranks == 4 && most_edges <= 1.15 * edges / 4 && sent == 8 * ghosts && sent &&
                most_allocated > 0 && most_allocated <= 0.4 * allocated_alone &&
                (!resident || most_resident <= 0.4 * resident_alone))
        }' alone-err err || fail "$(cat alone-err err)"
}

mirrors_the_star() {
    agrees 3 "$@"
    begins "nodes 3 edges 4" "1 1 4.86486486e-01"
}

# ends_on FILE WORDS
ends_on() {
    launch 3 doc/examples/pagerank-mpi "$1"
    [ $? = 1 ] || fail "wanted the exit status 1: $(cat err)"
    holds err "$2"
}

random_edges 6000 >random.txt
printf '%s\n' "1 2" "1 3" >star.txt
printf '%s\n' "% sym unweighted" "1 2" "1 3" | gzip >star.gz
printf '%s\r\n' "# Undirected graph" "target,source" "2,1" "# a comment" "3,1" >star.csv
echo "7 -7" >pair.txt
{ cat random.txt && echo 3; } >bad.txt
{ echo "1 2 1" && echo "1 3 0,5" && random_edges 50; } >marks.txt
printf '%s\n' "%%MatrixMarket matrix coordinate pattern general" "9 9 4" "1 2" "2 3" "7 1" >short.mtx

for count in 1 2 4; do
    everywhere "mpirun -n $count agrees with one process, and sends only its halo" sends_its_halo $count
done
everywhere "so does -n 3, bit for bit on each run" repeats_its_bits
everywhere "more ranks than nodes or edges" agrees_in_shares pair.txt 3
unless_quick "four ranks share the generated graph's edges and memory" shares_the_generated_graph
on_cpu "a gzipped file that says it is undirected" mirrors_the_star star.gz
on_cpu "--undirected" mirrors_the_star --undirected star.txt
on_cpu "every share is read by the file's head" agrees_in_shares star.csv 3
with_data zenios.mtx "is ranked alike by three ranks" agrees_in_shares 3
on_cpu "a mistake in the last share" ends_on bad.txt "bad.txt: line 6001: the target id (field 2) is missing"
on_cpu "shares with different decimal marks" ends_on marks.txt "marks.txt: line 3: "
on_cpu "a matrix that is cut short" ends_on short.mtx "after 3 of the 4 entries"
tap_done
