use crate::check;

#[test]
fn spring_events_and_beans() {
    check(
        r#"
--- Inn.java
package inn;
import org.springframework.context.event.EventListener;
class Booked {}
class Left {}
class Desk {
    void book() { events.publishEvent(new Booked()); } ==> Desk.book > Mailer.confirm; > Audit.onApplicationEvent
    @PreAuthorize("@keys.fits('a') and @mailer.isOn()") ==> Desk.open > Keys.fits; > Mailer.isOn
    void open() {}
}
class Mailer {
    @EventListener void confirm(Booked event) {}
    @EventListener(Left.class) void wave() {}
    boolean isOn() {}
}
class Audit implements ApplicationListener<Booked> { public void onApplicationEvent(Booked event) {} }
@Service("keys") class Keys { boolean fits(String key) {} }"#,
    );
}

#[test]
fn events_and_queues_in_javascript() {
    check(
        r#"
--- names.ts
export const PAID = 'order.paid'
--- orders.ts
import { Queue, Worker } from 'bullmq'
import { PAID } from './names'
const mailQueue = new Queue('mail')
export class Orders {
  constructor(@InjectQueue('audio') private audioQueue: Queue) {}
  pay() {
    this.eventEmitter.emit(PAID) ==> Orders.pay > Orders.paid
    mailQueue.add('welcome', {}) ==> > deliver
    this.audioQueue.add('cut', {}) ==> > Audio.cut
    bus.emit('saved') ==> > deliver
    stream.emit('saved')
  }
  @OnEvent('order.paid') paid() {}
}
@Processor('audio') class Audio { @Process('cut') cut() {} @Process('mix') mix() {} }
function deliver() {}
new Worker('mail', deliver)
bus.on('saved', deliver)"#,
    );
}

#[test]
fn celery_signals_and_settings() {
    check(
        r#"
--- shop/settings.py
import celery, django
PAGE_SIZE = 20
MIDDLEWARE = ["shop.work.Timer"] ==> MIDDLEWARE > Timer
--- shop/work.py
paid = Signal()
class Timer: ...
@shared_task(name="mail")
def mail(): ...
@receiver(paid)
def thank(): ...
def pay():
    mail.delay(settings.PAGE_SIZE) ==> pay > mail; pay > PAGE_SIZE
    app.send_task("mail") ==> > mail
    paid.send(sender=None) ==> pay > thank
    socket.send(b"")
--- tests/test_work.py
@patch("shop.work.mail") ==> test_pay > mail
def test_pay(): ..."#,
    );
}

#[test]
fn rails_jobs_and_callbacks() {
    check(
        r#"
--- parcels.rb
class WeighJob
  def perform; end
end
class ParcelsController
  before_action :find, only: [:show], if: :open? ==> ParcelsController > ParcelsController.find; ParcelsController.show > ParcelsController.find; > ParcelsController.open?
  def show
    WeighJob.set(wait: 1).perform_later ==> ParcelsController.show > WeighJob.perform
  end
  def index; end
  private
  def find; end
  def open?; end
end"#,
    );
}

#[test]
fn php_callables_jobs_events_and_facades() {
    let graph = check(
        r#"
--- shop.php
<?php
namespace App;
class Digest { function handle() {} }
class Paid {}
class Thank { function handle($event) {} }
class EventServiceProvider { protected $listen = [Paid::class => [Thank::class]]; }
class Till { function open() {} }
class TillFacade extends Facade { static function getFacadeAccessor() { return Till::class; } }
function styles() {}
function run() {
    Digest::dispatch(); ==> run > Digest.handle
    dispatch(new Digest()); ==> > Digest.handle
    event(new Paid()); ==> > Thank.handle
    add_action('init', 'styles'); ==> > styles
    do_action('init'); ==> > styles
    usort($all, [Till::class, 'open']); ==> > Till.open
    TillFacade::open();
}"#,
    );
    assert!(
        graph
            .edges()
            .any(|(_, to, edge)| edge.line == 17 && graph[to].name() == "open")
    );
}
