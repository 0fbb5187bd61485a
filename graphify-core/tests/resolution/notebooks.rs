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

#[test]
fn a_later_cell_may_define_a_name_again() {
    let graph = check(
        r#"
--- tries.ipynb
{"cells": [{"cell_type": "code", "source": [
  "!pip install \\\n",
  "    --quiet bees\n",
  "found = !ls -l\n",
  "class Model:\n",
  "    def fit(self): pass\n",
  "class Model:\n",
  "    def train(self): pass\n",
  "Model().train()" ==> Model, Model.train
]}]}
"#,
    );
    assert!(graph.problems().is_empty(), "{:?}", graph.problems());
}
