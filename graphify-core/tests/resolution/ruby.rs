//! Ruby.

use crate::check;

#[test]
fn a_mixin_calls_what_its_hosts_agree_on() {
    check(
        "
--- a.rb
module Checks
  def check
    report ==> Base.report
    label ==> ?First.label, ?Second.label
  end
end
class Base
  def report; end
end
class First < Base
  include Checks
  def label; end
end
class Second < Base
  include Checks
  def label; end
end
class Other
  def report; end
end
",
    );
}

#[test]
fn a_parameter_has_the_type_that_its_callers_give() {
    check(
        "
--- a.rb
class Site
  attr_accessor :title
  def render; end
  def read
    Reader.new(self) ==> Reader, Reader.initialize
  end
end
class Reader
  def initialize(site)
    @site = site
  end
  def render
    @site.render ==> Site.render
    @site.title = 1 ==> Site.title=
  end
end
",
    );
}

#[test]
fn a_guess_is_a_public_method_that_fits_and_is_no_everyday_one() {
    check(
        "
--- a.rb
class Cop
  def map; end
  def range(from, to); end
  def rare; end
  private
  def source; end
  public
  def line; end
end
def run(node)
  node.map
  node.range
  node.source
  node.rare ==> ?Cop.rare
  node.line ==> ?Cop.line
end
",
    );
}

#[test]
fn concerns_and_declaring_calls_define_methods() {
    check(
        "
--- a.rb
module Named
  class_methods do
    def named; end
  end
end
class User
  include Named
  delegate :city, to: :address
  scope :active, -> { named } ==> Named.named
  def place; city; end ==> User.city
end
User.active ==> User.active
User.named ==> Named.named
",
    );
}
