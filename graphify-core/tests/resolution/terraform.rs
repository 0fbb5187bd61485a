use crate::{check, edges, node};

#[test]
fn addresses_resolve_within_a_folder_and_through_modules() {
    let graph = check(
        r#"
--- variables.tf
variable "days" {
  description = "How long logs are kept"
  default     = "hunter2"
}
--- prod.tfvars
days = 3
--- main.tf
locals {
  short = 1
  long  = !var.days > 7
}
data "aws_region" "here" {}
module "logs" {
  source = "./logs"
  days   = local.long ? 30 : "${data.aws_region.here.name}"
}
output "arns" { value = [for arn in module.logs[0].arns : arn] }
--- logs/main.tf
variable "days" {}
resource "aws_log_group" "audit" { retention = 1 + var.days }
output "arns" { value = aws_log_group.audit[*].arn }
"#,
    );
    assert_eq!(
        edges(&graph, "references"),
        [
            "aws_log_group.audit > var.days",
            "local.long > var.days",
            "module.logs > data.aws_region.here",
            "module.logs > local.long",
            "output.arns > aws_log_group.audit",
            "output.arns > module.logs",
            "output.arns > output.arns",
        ]
    );
    assert_eq!(
        edges(&graph, "writes"),
        ["module.logs > var.days", "prod.tfvars > var.days"]
    );
    for (from, to, edge) in graph.edges() {
        let folders = [from, to].map(|end| graph.path(graph[end].file).starts_with("logs/"));
        if graph.words(edge).0 == "references" && graph[to].name() == "days" {
            assert_eq!(folders[0], folders[1]);
        }
    }
    let mut nodes = graph.nodes().map(|(_, node)| node);
    let days = nodes.find(|node| !node.doc.is_empty()).unwrap();
    assert_eq!(&*days.doc, "How long logs are kept");
    assert_eq!(&*days.signature, r#"variable "days""#);
    assert_eq!(node(&graph, "local.long").lines.first, 3);
    assert_eq!(node(&graph, "aws_log_group.audit").name(), "audit");
}
