# The method variants that the targets `sensitivity` and `review` run: other ways to interpret the paper's methods.
# Each lists a method again with other options, so any entry can be copied into a study's own `settings`.
settings:
  average-correlation: { method: average, distance: correlation, label: distance 1 - r }
  average-gaps-filled: { method: average, gaps: fill, label: gaps filled }
  average-gaps-dropped: { method: average, gaps: drop, label: rows with gaps dropped }
  complete-correlation: { method: complete, distance: correlation, label: distance 1 - r }
  complete-gaps-filled: { method: complete, gaps: fill, label: gaps filled }
  complete-gaps-dropped: { method: complete, gaps: drop, label: rows with gaps dropped }
  mcquitty-correlation: { method: mcquitty, distance: correlation, label: distance 1 - r }
  mcquitty-gaps-filled: { method: mcquitty, gaps: fill, label: gaps filled }
  mcquitty-gaps-dropped: { method: mcquitty, gaps: drop, label: rows with gaps dropped }
  ward-correlation: { method: ward, distance: correlation, label: distance 1 - r }
  ward-gaps-filled: { method: ward, gaps: fill, label: gaps filled }
  ward-gaps-dropped: { method: ward, gaps: drop, label: rows with gaps dropped }
  ward-D: { method: ward, variant: ward.D, label: ward.D }
  kmeans-independent: { method: kmeans, starts: independent, label: independent starts }
  som-small-grids:
    method: som
    values: [4x7-rect, 4x7-hex, 5x6-rect, 5x6-hex, 5x7-rect, 5x7-hex, 6x6-rect, 6x6-hex, 6x7-rect, 6x7-hex]
    label: grids of about 5 x 7
  qt-absolute: { method: qt, distance: absolute, label: distance 1 - |r| }
  wgcna-grey: { method: wgcna, grey: cluster, label: grey as a cluster }
  paraclique-glom-2: { method: paraclique, missing_edges: 2, label: glom 2 }
  paraclique-glom-3: { method: paraclique, missing_edges: 3, label: glom 3 }
  paraclique-minima-5: { method: paraclique, min_clique: 5, min_paraclique: 5, label: minimum size 5 }
  paraclique-shuffled: { method: paraclique, ties: shuffled, label: shuffled ties }
  nnn-clique-edges: { method: nnn, reading: clique-edges, label: clique edges only }
