use crate::check;

#[test]
fn clients_lead_to_an_rpc_and_that_to_its_server() {
    check(
        r#"
--- protos/shop.proto
service Cart {
  rpc InGo(Id) returns (Id); ==> Cart.InGo > server.InGo
  rpc Apart(Id) returns (Id); ==> > server.Apart
  rpc InPython(Id) returns (Id); ==> > Shop.InPython
  rpc InJava(Id) returns (Id); ==> > Shop.inJava
  rpc InSharp(Id) returns (Id); ==> > Shop.InSharp
  rpc InNode(Id) returns (Id); ==> > serveNode
  rpc InNest(Id) returns (Id); ==> > Shop.find
  rpc InRust(Id) returns (Id); ==> > Shop.in_rust
}
service Mail { rpc Get(Id) returns (Id); }
--- go/server.go
package shop
type server struct {
	pb.UnimplementedCartServer
	mail pb.MailClient
	cache redis.Client
}
func (s *server) InGo(ctx Context, id *pb.Id) {
	pb.NewCartClient(conn).InJava(ctx, id) ==> server.InGo > Cart.InJava
	s.mail.Get(ctx, id) ==> > Mail.Get
	s.cache.Get(ctx, id)
}
--- go/apart.go
package shop
func (s *server) Apart(ctx Context, id *pb.Id) {}
--- shop.py
class Shop(shop_pb2_grpc.CartServicer):
    def InPython(self, request, context):
        stub = shop_pb2_grpc.MailStub(channel)
        stub.Get(request) ==> > Mail.Get
--- Shop.java
class Shop extends CartGrpc.CartImplBase {
  private MailGrpc.MailBlockingStub mail;
  public void inJava(Id id) {
    mail.get(id); ==> > Mail.Get
    CartGrpc.newBlockingStub(channel).withDeadline(soon).inGo(id); ==> > Cart.InGo
  }
}
--- Shop.cs
class Shop : Cart.CartBase {
  public override void InSharp(Id id) {
    var client = new Mail.MailClient(channel);
    client.GetAsync(id); ==> > Mail.Get
  }
}
--- shop.ts
function serveNode() {}
server.addService(shop.Cart.service, { inNode: serveNode })
class Shop {
  @GrpcMethod('Cart', 'InNest')
  find() { new MailClient(address).get(id) } ==> > Mail.Get
}
--- shop.rs
use tonic::Request;
struct Shop;
#[tonic::async_trait]
impl Cart for Shop {
    async fn in_rust(&self) {
        let mut client = MailClient::connect(address).await?;
        client.get(id); ==> > Mail.Get
    }
}
"#,
    );
}
