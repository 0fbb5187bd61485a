use crate::{check, node};

#[test]
fn code_cells_have_the_lines_of_the_file() {
    let graph = check(
        r##"
--- prep.py
def clean(): pass
--- prep.ipynb
{"cells": [
 {"cell_type": "markdown", "source": ["clean()"]},
 {"cell_type": "code", "outputs": [{"text": ["clean()"]}], "source": [
  "from prep import clean\n",
  "!pip install clean()\n",
  "def twice():\n",
  "    %time clean()" ==> clean
 ]},
 {"cell_type": "code", "source": ["%%bash\n", "clean()"]},
 {"cell_type": "code", "source": "x = 1\n\ntwice()"}, ==> twice
 {"cell_type": "code", "source": ["clean()"]} ==> clean
]}
--- other.ipynb
{"metadata": {"kernelspec": {"language": "R"}}, "cells": [{"cell_type": "code", "source": ["x <- clean()"]}]}
"##,
    );
    assert_eq!(node(&graph, "twice").lines.name, 6);
    assert!(graph.problems().is_empty(), "{:?}", graph.problems());
}
